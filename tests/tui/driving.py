"""Use the TUI as a person does: by its keys, and by what is on the screen."""

import asyncio
import time

from textual import events

from cms.cli.terminal.app import Terminal


class Person:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def presses(self, *keys):
        await self.pilot.press(*keys)

    def sends_together(self, *keys):
        """As from a paste, a slow line or `tmux send-keys`. The pilot waits after each key."""
        for key in keys:
            self.app.post_message(events.Key(key, key if len(key) == 1 else None))

    async def enters(self, line):
        self.app.search.prompt.insert_text_at_cursor(line)  # the pilot is slow at single keys
        await self.presses("enter")

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def waits_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, f"it never happened:\n{self.screen}"
            await asyncio.sleep(0.01)

    async def sees(self, *texts, without=()):
        def is_shown():
            screen = self.screen
            return all(t in screen for t in texts) and not any(t in screen for t in without)

        await self.waits_until(is_shown)

    async def lets_it_finish(self):
        await self.waits_until(lambda: all(each.is_finished for each in self.app.workers))
        await self.pilot.pause()


def play(story, *arguments, size=(160, 50)):
    """Gives the app, once the story is over."""

    async def run():
        app = Terminal(*arguments)
        async with app.run_test(size=size, notifications=True) as pilot:
            await story(Person(pilot))
        return app

    return asyncio.run(run())
