"""A run's fitted views, methods and forests, kept in the graph as JSON and arrays."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from graphpheno.analyses.run import Run, all_views
from graphpheno.analyses.targeting.recipe import Fit
from graphpheno.analyses.targeting.scorer import Scorer
from graphpheno.clustering import METHODS, Layers, Method
from graphpheno.errors import GraphError
from graphpheno.graph import schema
from graphpheno.graph.graph import Graph, Writer
from graphpheno.graph.schema import key_of
from graphpheno.outcomes.forest import Forest
from graphpheno.packing import pack, unpack
from graphpheno.similarity import Profiles
from graphpheno.views import FrozenView

TRAINING = "training "  # before the kind of a view or a method that targeting fitted on its training patients


@dataclass(frozen=True)
class Models:
    """Beside the run's own views and methods, these include those that an outcome refitted without its codes."""

    views: dict[str, FrozenView] = field(default_factory=dict)
    methods: dict[Fit, Method] = field(default_factory=dict)
    forests: dict[str, tuple[list[Fit], Forest]] = field(default_factory=dict)  # by outcome, with what it reads
    scorers: list[Scorer] = field(default_factory=list)

    @classmethod
    def of(cls, run: Run) -> Models:
        models = cls(scorers=[run.targeting.scorer] if run.targeting else [])
        fitted = [each for each in run.phenotypings if not each.failure]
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
        return replace(self, views=views, methods={fit: each for fit, each in self.methods.items() if fit[0] in views})

    @property
    def columns(self) -> list[str]:
        """The patient columns that they read."""
        views = [*self.views.values(), *(view for each in self.scorers for view in each.recipe.views.values())]
        return [name for view in views for name in view.definition.get("columns", ())]

    def write(self, writer: Writer, run: str) -> None:
        def put(kind: str, name: str, parameters: dict[str, Any], arrays: dict[str, Any], **more: object) -> None:
            more |= {"parameters": json.dumps(parameters, default=lambda value: value.tolist()), "arrays": pack(arrays)}
            keys.append(key_of(run, str(len(keys))))
            writer.put(schema.MODEL, keys[-1], run=run, kind=kind, name=name, position=len(keys), **more)

        def put_fits(views: dict[str, FrozenView], methods: dict[Fit, Method], prefix: str = "") -> None:
            for name, frozen in views.items():
                put(f"{prefix}view", name, *frozen.freeze(), view=name)
            for (view, method), estimator in methods.items():
                parameters = {"name": estimator.name, **estimator.get_params()}
                more = {"view": view, "method": method, "modularity": getattr(estimator, "modularity_", None)}
                put(f"{prefix}method", f"{method} on {view}", parameters, estimator.arrays(), **more)

        keys: list[str] = []
        put_fits(self.views, self.methods)
        for outcome, (fits, forest) in self.forests.items():
            put("forest", outcome, {"reads": fits}, vars(forest), method=fits[0][1])
        for scorer in self.scorers:
            put_fits(scorer.recipe.views, scorer.recipe.methods, TRAINING)
            put("scorer", scorer.outcome, *scorer.freeze(), method=scorer.model.name)
        writer.write(schema.FITTED_BY, pd.DataFrame({"source": keys, "target": run}))

    @classmethod
    def read(cls, graph: Graph, run: str) -> Models:
        models, training = cls(), cls()
        for row in graph.read(schema.MODEL, run=run).sort_by("position").to_pylist():
            if row["arrays"] is None:
                raise GraphError(f"The models of the run {run!r} went when a patient was erased. Run it again.")
            parameters, arrays = json.loads(row["parameters"]), unpack(row["arrays"])
            own = training if row["kind"].startswith(TRAINING) else models
            match row["kind"].removeprefix(TRAINING):
                case "view":
                    own.views[row["view"]] = FrozenView.thaw(parameters, arrays)
                case "method":
                    estimator = METHODS[parameters.pop("name")](**parameters)
                    own.methods[row["view"], row["method"]] = estimator.restore(own._profiles(row["view"]), arrays)
                case "forest":
                    own.forests[row["name"]] = (
                        [(view, method) for view, method in parameters["reads"]],
                        Forest(**arrays),
                    )
                case "scorer":
                    own.scorers.append(Scorer.thaw(parameters, arrays, training.views, training.methods))
        return models

    def _profiles(self, name: str) -> Profiles:
        view = self.views[name]
        if view.fused:
            return Layers(**vars(view.profiles), views=[self.views[part].profiles.rows for part in view.fused])
        return view.profiles
