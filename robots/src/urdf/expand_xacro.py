"""Expands a xacro file for fieldtrial, which finds the packages. The arguments are FILE and each NAME:=VALUE.

A line `find NAME` asks for the folder of a package. The URDF follows the line `done`.
"""

import os
import sys
from typing import ClassVar

# Nothing is imported from the working folder, which the user has not said to trust.
sys.path = [folder for folder in sys.path if folder]
# Whatever the file prints must not mix with the result.
channel = os.fdopen(os.dup(1), "w", encoding="utf-8")
os.dup2(2, 1)


def find(package: str) -> str:
    print("find", package, file=channel, flush=True)
    folder = os.fsdecode(sys.stdin.buffer.readline().rstrip(b"\n"))
    if not folder:
        sys.exit(1)
    return folder


class Arguments(dict[str, str]):
    """Notes which names the file asks for, since xacro passes over a misspelt argument."""

    asked: ClassVar[set[object]] = set()

    def __contains__(self, name: object) -> bool:
        self.asked.add(name)
        return super().__contains__(name)

    def __getitem__(self, name: str) -> str:
        self.asked.add(name)
        return super().__getitem__(name)


def main() -> None:
    try:
        import xacro
        from xacro import substitution_args
    except ImportError:
        print("missing", file=channel, flush=True)
        return
    substitution_args._eval_find = substitution_args._eval_dict["find"] = find
    arguments = Arguments(
        (name.strip(), value.strip()) for name, _, value in (word.partition(":=") for word in sys.argv[2:])
    )
    try:
        document = xacro.process_file(sys.argv[1], mappings=arguments)
    except Exception as error:
        print(str(error) or repr(error), file=sys.stderr)
        xacro.print_location()
        sys.exit(1)
    for name in arguments.keys() - Arguments.asked:
        known = ", ".join(sorted(map(str, Arguments.asked))) or "none"
        sys.exit(f"it has no argument `{name}`; its arguments are: {known}")
    print("done", document.toprettyxml(indent="  "), sep="\n", file=channel, flush=True)


main()
