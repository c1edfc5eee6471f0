"""What the subject is recorded with: the rig, its device, the checklist and the mirror."""

from pydantic import JsonValue
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from sorilab.gui.preferences import preference, set_preference
from sorilab.gui.record.dialogs import edit_checklist, edit_options, edit_rig
from sorilab.gui.record.setup_cards import Chooser
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.dialogs import choose_folder
from sorilab.gui.widgets.layout import Card, fill, row
from sorilab.gui.widgets.text import label
from sorilab.gui.workspace import Workspace
from sorilab.recording.profiles import CHECKLISTS, DEFAULT_RIG, RIGS, usual_checklist
from sorilab.recording.takes import devices
from sorilab_devices.contract import Device
from sorilab_devices.discovery import AnyDriver, Listing, load_drivers
from sorilab_projects.records.checklists import Checklist
from sorilab_projects.records.rigs import Rig
from sorilab_projects.records.sessions import Session


class RigCard(Card):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("3  Rig")
        self._workspace = workspace
        self._session: Session | None = None
        self._looked = False
        self._listing: Listing | None = None
        self._drivers: dict[str, AnyDriver] = {}
        self._options: dict[str, dict[str, JsonValue]] = {}
        self.rigs: Chooser[Rig] = Chooser()
        self.devices: Chooser[Device] = Chooser("Looking for devices…")
        self.checklists: Chooser[Checklist] = Chooser()
        self.mirror = QLineEdit(
            preference(self._mirror_preference), placeholderText="A second disk (optional)"
        )
        self.rigs.currentIndexChanged.connect(self._follow_rig)
        self.devices.currentIndexChanged.connect(self.changed)
        self.edit_rig = Button("Edit…", self._edit_rig, tip="Edit the rig")
        self.edit_checklist = Button("Edit…", self._edit_checklist, tip="Edit the checklist")
        self.options = Button("", self._edit_options, icon="cog-outline", tip="The device's options")
        again = Button("", self.look_for_devices, key="F5", icon="refresh", tip="Look for devices again")
        browse = Button("Choose…", self._choose_mirror, tip="Each take is copied there")
        lines: list[tuple[str, QWidget, list[Button]]] = [
            ("Rig", self.rigs, [self.edit_rig]),
            ("Device", self.devices, [again, self.options]),
            ("Checklist", self.checklists, [self.edit_checklist]),
            ("Mirror", self.mirror, [browse]),
        ]
        grid = QGridLayout()
        for place, (caption, field, buttons) in enumerate(lines):
            grid.addWidget(label(caption), place, 0)
            grid.addWidget(field, place, 1)
            grid.addLayout(row(*buttons), place, 2)
        grid.setColumnStretch(1, 1)
        self.facts, self.problems = label("", "muted", wrap=True), label("", "warning", wrap=True)
        fill(self.body, grid, self.facts, self.problems, None)
        self._offer_profiles(preference("rig", DEFAULT_RIG))

    def rig(self) -> Rig | None:
        """The chosen rig on the chosen device, once there are both."""
        rig, device = self.rigs.value, self.devices.value
        if rig is None or device is None:
            return None
        options = self._options.get(device.name, rig.options if rig.device in ("", device.name) else {})
        return rig.replace(device=device.name, host_api=device.host_api, options=options)

    def adopt(self, session: Session) -> None:
        """Offers what a session was recorded with, even on a computer that has not saved it."""
        self._session = session
        self._options.setdefault(session.rig.device, session.rig.options)
        self._offer_profiles(session.rig.name)
        self.checklists.choose(session.checklist.name)

    def remember(self) -> None:
        set_preference("rig", self.rigs.key)
        set_preference(self._mirror_preference, self.mirror.text().strip())
        if self.devices.value and not self.devices.value.simulated:
            set_preference(f"devices/{self.rigs.key}", self.devices.key)

    def describe(self) -> None:
        rig, device = self.rigs.value, self.devices.value
        self.facts.setText(f"{rig.sample_format}. {rig.description}" if rig else "")
        driver = self._drivers.get(device.driver) if device else None
        self.options.setEnabled(bool(driver and driver.options.model_fields))
        problems = [*(self._listing.problems if self._listing else ()), device.unusable if device else ""]
        self.problems.setText(" ".join(problems).strip())
        self.problems.setVisible(bool(self.problems.text()))

    def refresh(self) -> None:
        if not self._looked:
            self.look_for_devices()

    def look_for_devices(self) -> None:
        self._looked = True
        self._workspace.background(lambda: (devices(), load_drivers()[0]), self._list_devices)

    @property
    def _mirror_preference(self) -> str:
        return f"mirrors/{self._workspace.project.name}"

    def _offer_profiles(self, rig_name: str) -> None:
        rigs, checklists = RIGS.all(), CHECKLISTS.all()
        if self._session:
            rigs.setdefault(self._session.rig.name, self._session.rig)
            checklists.setdefault(self._session.checklist.name, self._session.checklist)
        self.rigs.offer((name, name, rig) for name, rig in rigs.items())
        self.checklists.offer((name, name, checklist) for name, checklist in checklists.items())
        if not self.rigs.choose(rig_name):
            self.rigs.choose(DEFAULT_RIG)
        self._follow_rig()

    def _follow_rig(self) -> None:
        assert self.rigs.value is not None
        if not CHECKLISTS.is_saved(self.checklists.key) or self.checklists.key in ("laser", "microphone"):
            self.checklists.choose(usual_checklist(self.rigs.value).name)
        self._offer_devices(keep=False)

    def _list_devices(self, found: tuple[Listing, dict[str, AnyDriver]]) -> None:
        self._listing, self._drivers = found
        self.devices.setPlaceholderText("Choose a device")
        self._offer_devices(keep=True)

    def _offer_devices(self, *, keep: bool) -> None:
        """A device that the rig names but that is not here leaves the choice empty. None stands in for it."""
        found = self._listing.devices if self._listing else ()
        self.devices.offer((_key(d.name, d.host_api), _caption(d), d) for d in found)
        rig = self.rigs.value
        if rig and not (keep and self.devices.key):
            named = self._session.rig if self._session and self._session.rig.name == rig.name else rig
            alike = [
                d for d in found if d.name == named.device and named.host_api in d.host_api and not d.unusable
            ]
            usual = [d for d in found if d.preferred and not rig.receiver_inputs]
            if named.device:
                self.devices.choose(_key(alike[0].name, alike[0].host_api) if len(alike) == 1 else "")
            elif remembered := preference(f"devices/{rig.name}"):
                self.devices.choose(remembered)
            elif usual:
                self.devices.choose(_key(usual[-1].name, usual[-1].host_api))
        self.changed.emit()

    def _edit_rig(self) -> None:
        if rig := self.rig() or self.rigs.value:
            edit_rig(self, rig, self._use_rig)

    def _use_rig(self, name: str) -> None:
        self._session = None
        self._offer_profiles(name)

    def _edit_checklist(self) -> None:
        if self.checklists.value:
            edit_checklist(self, self.checklists.value, self._use_checklist)

    def _use_checklist(self, name: str) -> None:
        self.checklists.offer((one, one, checklist) for one, checklist in CHECKLISTS.all().items())
        if not self.checklists.choose(name) and self.rigs.value:
            self.checklists.choose(usual_checklist(self.rigs.value).name)

    def _edit_options(self) -> None:
        if (device := self.devices.value) and (rig := self.rig()):
            options = self._drivers[device.driver].options.model_validate(rig.options)
            edit_options(self, options, lambda chosen: self._options.update({device.name: chosen}))

    def _choose_mirror(self) -> None:
        if folder := choose_folder(self, "A folder on a second disk"):
            self.mirror.setText(str(folder))


def _key(name: str, host_api: str) -> str:
    return f"{name} ({host_api})" if host_api else name


def _caption(device: Device) -> str:
    return "simulated (for practice)" if device.simulated else _key(device.name, device.host_api)
