"""One agent's settings for one project, and the entries of ours in them."""

import os
from collections.abc import Sequence

from planbound.base.errors import InputError
from planbound.base.text import listing, shown
from planbound.guard.installing.commands import InstalledHook, installed_hook_in, is_only_our_hook
from planbound.hosts.hook_settings import Project, Settings, bytes_if_there, commands_in, parse_settings
from planbound.hosts.host import Host
from planbound.hosts.registry import HOSTS, install_protocol_of
from planbound.plans.disk import work_tree_of
from planbound.plans.work_trees import main_checkout_of, repository_of, work_trees_beside


def project_of(path: str) -> Project:
    """The project of a plan or of a folder."""
    path = os.path.abspath(path)
    folder = os.path.realpath(path if os.path.isdir(path) else os.path.dirname(path))
    top = work_tree_of(folder) or folder
    main, trees = main_checkout_of(top), [top, *work_trees_beside(top)]
    return Project(main, repository_of(top), tuple(tree for tree in trees if tree != main))


class Placement:
    def __init__(self, host: Host, project: Project) -> None:
        self.host, self.project = host, project
        self.protocol = install_protocol_of(host.name)
        self.path = self.protocol.settings_path(project)

    def is_installed_here(self, command: str) -> bool:
        hook = installed_hook_in(command)
        return hook is not None and (not self.protocol.IS_FOR_ALL_PROJECTS or hook.top == self.project.top)

    def is_replaced(self, command: str) -> bool:
        """Whether installing takes this command out. One in the user's settings may be there for other projects."""
        return self.is_installed_here(command) or (not self.protocol.IS_FOR_ALL_PROJECTS and is_only_our_hook(command))

    def hook_in(self, settings: Settings) -> InstalledHook | None:
        commands = (command for _, _, command in commands_in(settings) if self.is_installed_here(command))
        return installed_hook_in(next(commands, ""))

    def installed_hook(self) -> InstalledHook | None:
        try:
            return self.hook_in(read_settings(self.path))
        except InputError:
            return None

    def entries_for(self, hook: InstalledHook) -> dict[str, Settings]:
        on_call, on_news = (hook.command(self.host.name, self.project, may_block=each) for each in (True, False))
        return self.protocol.entries(on_call, on_news, observes=hook.observes)


def placements_in(project: Project, hosts: Sequence[str] = (), *, all_known: bool = False) -> list[Placement]:
    """Of these agents, or else of those that are set up here. Raises `InputError` for an unknown name."""
    names = [host.name for host in HOSTS]
    if unknown := [name for name in hosts if name not in names]:
        raise InputError(f"there is no hook for `{shown(unknown[0])}`; name {listing(names)}")
    found = [Placement(host, project) for host in HOSTS if not hosts or host.name in hosts]
    return [each for each in found if hosts or all_known or each.protocol.is_set_up(project)]


def read_settings(path: str) -> Settings:
    """Raises `InputError`."""
    return parse_settings(bytes_if_there(path), path)
