"""A run's fitted views, methods and forests, kept in the graph as JSON and arrays."""

import json
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from graphpheno.analyses.run import Run, all_views
from graphpheno.clustering import METHODS, Layers, Method
from graphpheno.errors import GraphError
from graphpheno.graph import schema
from graphpheno.graph.graph import Graph, Writer
from graphpheno.graph.schema import key_of
from graphpheno.outcomes.forest import Forest
from graphpheno.packing import pack, unpack
from graphpheno.views import FrozenView

Fit = tuple[str, str]  # a view and a method


@dataclass(frozen=True)
class Models:
    """Beside the run's own views and methods, these include those that an outcome refitted without its codes."""

    views: dict[str, FrozenView] = field(default_factory=dict)
    methods: dict[Fit, Method] = field(default_factory=dict)
    forests: dict[str, tuple[list[Fit], Forest]] = field(default_factory=dict)  # by outcome, with what it reads

    @classmethod
    def of(cls, run: Run) -> Models:
        models, fitted = cls(), [each for each in run.phenotypings if not each.failure]
        for comparison in run.comparisons:
            if final := comparison.final_model():
                models.forests[comparison.outcome.name] = [(each.view.name, each.method) for each in final[0]], final[1]
                fitted += final[0]
        models.methods.update({(each.view.name, each.method): each.estimator for each in fitted})
        models.views.update({view.name: FrozenView.of(view) for view in all_views(fitted)})
        return models

    def of_patients(self) -> Models:
        """Without the views whose rows are diagnoses."""
        views = {name: view for name, view in self.views.items() if "ages_of" not in view.definition}
        return Models(views, {fit: method for fit, method in self.methods.items() if fit[0] in views}, self.forests)

    def write(self, writer: Writer, run: str) -> None:
        def put(kind: str, name: str, parameters: dict[str, Any], arrays: dict[str, Any], **more: object) -> None:
            more |= {"parameters": json.dumps(parameters, default=lambda value: value.tolist()), "arrays": pack(arrays)}
            keys.append(key_of(run, str(len(keys))))
            writer.put(schema.MODEL, keys[-1], run=run, kind=kind, name=name, position=len(keys), **more)

        keys: list[str] = []
        for name, frozen in self.views.items():
            put("view", name, *frozen.freeze(), view=name)
        for (view, method), estimator in self.methods.items():
            parameters, modularity = (
                {"name": estimator.name, **estimator.get_params()},
                getattr(estimator, "modularity_", None),
            )
            put(
                "method",
                f"{method} on {view}",
                parameters,
                estimator.arrays(),
                view=view,
                method=method,
                modularity=modularity,
            )
        for outcome, (fits, forest) in self.forests.items():
            put("forest", outcome, {"reads": fits}, vars(forest), method=fits[0][1])
        writer.write(schema.FITTED_BY, pd.DataFrame({"source": keys, "target": run}))

    @classmethod
    def read(cls, graph: Graph, run: str) -> Models:
        models = cls()
        for row in graph.read(schema.MODEL, run=run).sort_by("position").to_pylist():
            if row["arrays"] is None:
                raise GraphError(f"The models of the run {run!r} went when a patient was erased. Run it again.")
            parameters, arrays = json.loads(row["parameters"]), unpack(row["arrays"])
            if row["kind"] == "view":
                models.views[row["view"]] = FrozenView.thaw(parameters, arrays)
            elif row["kind"] == "method":
                view = models.views[row["view"]]
                profiles = view.profiles
                if view.fused:
                    profiles = Layers(**vars(profiles), views=[models.views[part].profiles.rows for part in view.fused])
                estimator = METHODS[parameters.pop("name")](**parameters)
                models.methods[row["view"], row["method"]] = estimator.restore(profiles, arrays)
            else:
                models.forests[row["name"]] = [(view, method) for view, method in parameters["reads"]], Forest(**arrays)
        return models
