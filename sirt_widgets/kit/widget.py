"""The base of every widget. js/src/kit/widget.ts is its other half."""

from __future__ import annotations

import base64
import difflib
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias, TypeVar, cast, overload

import anywidget
import traitlets

from sirt_core.storage import PathName, refuse_few, replacing, rests_on_few
from sirt_widgets.kit.background import STATE_LOCK, TURNS, Job, Lane, has_threads, wait_until
from sirt_widgets.kit.origins import note_arguments
from sirt_widgets.kit.page import bundle, page
from sirt_widgets.kit.plain import Drawn, plain
from sirt_widgets.kit.source import Source, call, script, variable_for, variables_holding
from sirt_widgets.kit.traits import Child

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Result = TypeVar("Result")
Method = TypeVar("Method", bound=Callable[..., object])
# Arguments by name, to pass with `**`.
Keywords: TypeAlias = dict[str, Any]
# A keyword's value that is passed on to another function, which checks it.
Option: TypeAlias = Any

_IDLE: dict[str, Any] = {"label": "", "progress": None, "stale": False}
_MOMENT = 0.3  # Seconds.


def action(method: Method) -> Method:
    """Let the browser call this method by its name, with `view.ask(name, keywords)`."""
    method.is_action = True  # type: ignore[attr-defined]
    return method


def suggestion(word: object, known: Iterable[object]) -> str:
    """' Did you mean ...?' if something known is close to the word, or else nothing."""
    spellings = {str(name).lower(): name for name in known}
    close = difflib.get_close_matches(str(word).lower(), spellings, n=1)
    return f" Did you mean {spellings[close[0]]!r}?" if close else ""


def _in_words(error: Exception) -> str:
    """Our own errors are written for users; any other needs its kind to make sense."""
    if isinstance(error, ValueError | traitlets.TraitError) and str(error):
        return str(error)
    return f"Something went wrong ({type(error).__name__}: {error})."


class Widget(anywidget.AnyWidget):
    """A view with a figure, a static picture, an offline page and code that restores it.

    A subclass's public synced traits are its settings: keywords of its constructor, set by the
    browser and by Python alike, and written out by `code`.

    Attributes:
        error: The message that the widget shows now, or "".
    """

    _bundle: ClassVar[str]
    # ipywidgets 7, which Colab has, would display with this and leave out the static picture.
    _ipython_display_ = None

    error = traitlets.Unicode(read_only=True).tag(sync=True)
    _status = traitlets.Dict(_IDLE).tag(sync=True)
    # Notebooks store widgets' state, so these traits reach the browser as messages instead.
    _withheld = traitlets.List(traitlets.Unicode()).tag(sync=True)

    def __new__(cls, *arguments: Any, **keywords: Any) -> Self:
        note_arguments(sys._getframe(1), arguments, keywords)
        return cast(Self, super().__new__(cls, *arguments, **keywords))

    def __init__(self, **settings: Any) -> None:
        self._lanes: dict[str, Lane] = {}
        self._is_closed = False
        known = [*self._setting_names(), *self._child_names(), "layout"]
        for name in settings:
            if name not in known:
                raise TypeError(
                    f"{type(self).__name__} has no setting {name!r}.{suggestion(name, known)}"
                    f" Its settings are: {', '.join(self._setting_names())}."
                )
        self._esm = bundle(self._bundle)
        self._withhold(self._models())
        super().__init__(**settings)
        self.on_msg(self._on_action)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._summary()})"

    def figure(self) -> Figure:
        """What the widget shows now, as a figure for a paper.

        Returns
        -------
        matplotlib.figure.Figure
            Save it with `savefig`.
        """
        raise NotImplementedError

    def settings(self) -> Keywords:
        """The settings that differ from their defaults.

        Returns
        -------
        dict
            Keywords for the call that makes the widget.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> curves = sw.ItemCurves()
        >>> curves.curves = "answers"
        >>> curves.settings()
        {'curves': 'answers'}
        """
        values = {name: plain(getattr(self, name)) for name in self._setting_names()}
        return {
            name: value
            for name, value in values.items()
            if value != plain(self.trait_defaults(name))
        }

    def code(self) -> Source:
        """Python that makes this widget again as it is now, say after a restart.

        Returns
        -------
        str
            Code to paste into a cell. Data and models appear by the names of your variables.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> sw.Exercises(seed=7, count=4).code()
        sw.Exercises(count=4, seed=7)
        """
        arguments = [variable_for(value, name) for name, value in self._arguments().items()]
        return self._assigned(call(f"sw.{type(self).__name__}", arguments, self.settings()))

    @overload
    def to_html(self, path: None = None, include_people: bool = False) -> str: ...
    @overload
    def to_html(self, path: PathName, include_people: bool = False) -> None: ...
    def to_html(self, path: PathName | None = None, include_people: bool = False) -> str | None:
        """Write the widget as one web page that needs neither Python nor a network.

        Parameters
        ----------
        path : str or path, optional
            Where to write it. A file that this package did not write is never replaced.
        include_people : bool, default False
            Keep what the widget shows of single people. Otherwise the page holds summaries only.

        Returns
        -------
        str or None
            The page, if there is no path.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> sw.ItemCurves().to_html("curves.html")
        """
        with STATE_LOCK:
            family = self._page_family()
            for widget in () if include_people else family.values():
                for model in widget._models():
                    refuse_few(model, "To export it all the same, say include_people=True.")
            widgets = {
                reference: widget._saved(reference, include_people)
                for reference, widget in family.items()
            }
        linked = [name for name, widget in family.items() if widget.has_trait("selection")]
        text = page(type(self).__name__, widgets, linked if "root" in linked else [])
        if path is None:
            return text
        with replacing(path) as file:
            file.write(text.encode())
        return None

    def wait(self, timeout: float | None = None) -> Self:
        """Wait for slow work to finish, here and in the widgets within, and raise any error of it.

        End a cell with this to be sure that a saved notebook has the widget's picture.

        Parameters
        ----------
        timeout : float, optional
            After this many seconds, raise `TimeoutError`. By default there is no limit.

        Returns
        -------
        Widget
            The widget itself.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> sw.Diagnostics(sw.IRT().fit(sw.datasets.load("lsat7"))).wait()
        Diagnostics(5 items)
        """
        with STATE_LOCK:
            self._wait_until_idle(timeout)
            for lane in self._all_lanes():
                if lane.failure is not None:
                    raise lane.failure
        return self

    def close(self) -> None:
        """Remove every view, cancel work in flight, and close child widgets."""
        self._is_closed = True
        TURNS.views.discard(self)
        for lane in self._lanes.values():
            lane.cancel()
        if self.comm is not None:
            for child in self._children().values():
                child.close()
        super().close()

    def __del__(self) -> None:
        """Do nothing: ipywidgets keeps an open widget alive, and a job keeps its widget.

        Closing here would wait for `STATE_LOCK` on whichever thread collects garbage, perhaps one
        that the lock's holder is waiting for.
        """

    # For subclasses to override.

    def _summary(self) -> str:
        """What goes between the parentheses of the repr. It must be the same on every run."""
        return ""

    def _arguments(self) -> dict[str, object]:
        """The constructor's positional arguments, by their usual variable names, for `code`."""
        return {}

    def _models(self) -> Iterable[object]:
        """What the widget's numbers come from. It is asked before the traits are set."""
        return self._arguments().values()

    def _picture(self) -> Figure | None:
        """The figure for viewers with no kernel: quick, of bounded size, and with no people."""
        return self.figure()

    def _exported(self, include_people: bool) -> dict[str, Any]:
        """Traits' values to use in an exported page in place of the present ones.

        Traits tagged `people=True` are back at their defaults already, unless `include_people`.
        """
        return {}

    def _page_family(self) -> dict[str, Widget]:
        """The widgets that an exported page holds, by reference, once their work is done."""
        self._wait_until_idle(None)
        return dict(self._family("root"))

    # For subclasses to call.

    def _withhold(self, models: Iterable[object]) -> None:
        """Call this before drawing a new model. What is once withheld stays so."""
        shows_few = any(map(rests_on_few, models))
        self._withheld = [
            name
            for name, trait in self._own_traits().items()
            if isinstance(trait, Drawn)
            and (shows_few or trait.metadata.get("people") or name in self._withheld)
        ]

    def _assigned(self, opening: Source) -> Source:
        """Keep the widget's variables, or later cells would go on using the widget of before."""
        first, *others = variables_holding(self) or [""]
        return (
            script(first, opening, [f"{name} = {first}" for name in others]) if first else opening
        )

    def _in_background(
        self,
        label: str,
        work: Callable[[Job], Result],
        done: Callable[[Result], None],
        lane: str = "",
    ) -> None:
        """Run `work` later, then `done` with its result, unless a newer request has come.

        Args:
            label: What the widget says meanwhile, such as "Refitting".
            work: Touches no trait. It may call `job.report(share)`, which stops it if cancelled.
            done: Sets traits.
            lane: A request replaces only those of the same lane.
        """
        with STATE_LOCK:
            if self._is_closed:
                return
            if lane not in self._lanes:
                self._lanes[lane] = Lane(self._show_error)
            if self._lanes[lane].failure is not None:
                self.set_trait("error", "")
            self._lanes[lane].submit(Job(work, done, label, self._show_status))

    def _cancel(self, lane: str = "") -> None:
        """Drop a lane's work, as when its answer was found in a cache."""
        with STATE_LOCK:
            if lane in self._lanes:
                self._lanes[lane].cancel()
                self._show_status()

    def _wait_for(self, name: str) -> None:
        """Like `wait`, for one lane, so that a result need not wait for unrelated work."""
        with STATE_LOCK:
            lane = self._lanes[name]
            wait_until(lambda: lane.job is None)
            if lane.failure is not None:
                raise lane.failure

    def _is_ready_soon(self) -> bool:
        """Give slow work a moment, so that a static picture can show a result that is quick."""
        with STATE_LOCK:
            lanes = self._lanes.values()
            moment = _MOMENT if has_threads() else 0
            idle = wait_until(lambda: not any(lane.job for lane in lanes), moment)
            return idle and all(lane.failure is None for lane in lanes)

    # Messages to and from the browser.

    def get_state(self, key: Any = None, drop_defaults: bool = False) -> dict[str, Any]:
        if key is None:
            key = [name for name in self.keys if name not in self._withheld]
        return cast(dict[str, Any], super().get_state(key, drop_defaults))

    def send_state(self, key: Any = None) -> None:
        names = self.keys if key is None else [key] if isinstance(key, str) else key
        super().send_state([name for name in names if name not in self._withheld])
        if withheld := [name for name in names if name in self._withheld]:
            self.send({"withheld": self.get_state(withheld)})

    def set_state(self, sync_data: dict[str, Any]) -> None:
        names = [name for name in sync_data if name in self.keys]
        # marimo delivers each change twice, and the repeat must not clear the first one's error.
        with self._reporting(afresh=self.get_state(names) != sync_data):
            try:
                super().set_state(sync_data)
            except Exception:
                # The browser still shows the value that was refused.
                self.send_state(names)
                raise

    @contextmanager
    def hold_sync(self) -> Iterator[None]:
        """The changes made within are one step, for the browser and for slow work's results."""
        with STATE_LOCK, super().hold_sync():
            yield

    def notify_change(self, change: Any) -> None:
        with STATE_LOCK:
            super().notify_change(change)

    def _on_action(self, _: object, message: dict[str, Any], buffers: object) -> None:
        if message == {"wants": "withheld"}:
            with STATE_LOCK:
                self.send_state(self._withheld)
        if message == {"wants": "answer"}:
            self.send({"answer": True})
            TURNS.views.add(self)
            TURNS.take()
        method = getattr(self, message.get("action", ""), None)
        if method is not None and getattr(method, "is_action", False):
            with self._reporting(afresh=True):
                method(**message["keywords"])

    @contextmanager
    def _reporting(self, afresh: bool) -> Iterator[None]:
        with STATE_LOCK:
            if afresh and all(lane.failure is None for lane in self._lanes.values()):
                self.set_trait("error", "")
            try:
                yield
            except Exception as error:
                self._show_error(error)

    def _show_error(self, error: Exception) -> None:
        self.set_trait("error", _in_words(error))

    def _show_status(self) -> None:
        lanes = self._lanes.values()
        if job := next((lane.job for lane in lanes if lane.job), None):
            self._status = {"label": job.label, "progress": job.progress, "stale": True}
        else:
            self._status = {**_IDLE, "stale": any(lane.failure is not None for lane in lanes)}

    # Display and export.

    def _repr_mimebundle_(self, **options: Any) -> Any:
        from sirt_widgets.kit.figures import png

        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        with STATE_LOCK:
            picture = None if any(map(rests_on_few, self._models())) else self._picture()
        if picture is not None:
            data["image/png"] = base64.b64encode(png(picture)).decode()
        return data, metadata

    def _own_traits(self) -> dict[str, Any]:
        inherited = {*anywidget.AnyWidget.class_trait_names(), "_esm", "_anywidget_id"}
        traits = self.traits(sync=True)
        return {name: trait for name, trait in traits.items() if name not in inherited}

    def _child_names(self) -> list[str]:
        return [name for name, trait in self.traits().items() if isinstance(trait, Child)]

    def _setting_names(self) -> list[str]:
        children = self._child_names()
        return [
            name
            for name, trait in self._own_traits().items()
            if not (name.startswith("_") or trait.read_only or name in children)
        ]

    def _children(self) -> dict[str, Widget]:
        children = {name: getattr(self, name) for name in self._child_names()}
        return {name: child for name, child in children.items() if child is not None}

    def _family(self, reference: str) -> Iterator[tuple[str, Widget]]:
        yield reference, self
        for name, child in self._children().items():
            yield from child._family(f"{reference}.{name}")

    def _all_lanes(self) -> list[Lane]:
        return [lane for _, widget in self._family("") for lane in widget._lanes.values()]

    def _wait_until_idle(self, timeout: float | None) -> None:
        if not wait_until(lambda: not any(lane.job for lane in self._all_lanes()), timeout):
            raise TimeoutError(f"{self!r} was still working after {timeout} seconds.")

    def _saved(self, reference: str, include_people: bool) -> dict[str, Any]:
        state = self.get_state(list(self._own_traits()))
        state.update({name: f"{reference}.{name}" for name in self._children()})
        if not include_people:
            # An error's message may quote someone's answers.
            private = [*self.trait_names(sync=True, people=True), "error"]
            state.update({name: self.trait_defaults(name) for name in private})
        return {"bundle": self._bundle, "state": plain(state | self._exported(include_people))}
