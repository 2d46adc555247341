"""Runs `cudatrace inspect --json` and sorts what it prints."""

from support.command import cudatrace
from support.programs import Traced


class Inspected(Traced):
    @property
    def files(self):
        return [record for record in self.records if record["type"] == "inspection"]

    @property
    def verdict(self):
        [file] = self.files
        return file["gpus"][0]["verdict"]


def inspected(*arguments, env=None):
    return Inspected(**vars(cudatrace("inspect", *arguments, env=env)))
