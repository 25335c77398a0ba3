"""Six models of risk behind one interface. Their defaults are the paper's, and what they learn is plain arrays."""

from abc import ABC, abstractmethod
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt
from scipy.special import logit, logsumexp
from sklearn.linear_model import LogisticRegression
lazy import xgboost
lazy from sklearn.neural_network import MLPClassifier

from graphpheno.outcomes import forest
from graphpheno.outcomes.binning import bin_edges, bin_features, in_bins
from graphpheno.outcomes.target import Target
from graphpheno.settings import Settings

Arrays = dict[str, np.ndarray]
Share = Annotated[float, Field(gt=0, le=1)]
TARGET = 1  # the class that is sought. The others are 0 and, if there are more, 2 and up.
MOST_EPOCHS, PATIENCE, WATCHED = 200, 8, 0.1
ROWS_A_PRODUCT = 100_000


class RiskModel(Settings, ABC):
    name: ClassVar[str]

    @abstractmethod
    def fit(self, features: np.ndarray, classes: np.ndarray, weights: np.ndarray, seed: int) -> Arrays: ...

    @abstractmethod
    def log_odds(self, learnt: Arrays, features: np.ndarray) -> np.ndarray:
        """Of the target class, at the rate that it had in training."""


class Layered(RiskModel):
    """A model that is one linear layer, or several with a rectifier between them."""

    def log_odds(self, learnt: Arrays, features: np.ndarray) -> np.ndarray:
        def through(rows: np.ndarray) -> np.ndarray:
            for layer in range(len(learnt) // 2):
                # In double precision and then rounded, so that equal rows tie wherever they stand in the product.
                rows = (rows.clip(0) if layer else rows.astype(float)) @ learnt[f"weights_{layer}"]
                rows += learnt[f"biases_{layer}"]
            return _target_against_rest(rows).round(9)

        return np.concatenate(list(map(through, np.array_split(features, len(features) // ROWS_A_PRODUCT + 1))))


class Logistic(Layered):
    name = "logistic"

    def fit(self, features: np.ndarray, classes: np.ndarray, weights: np.ndarray, seed: int) -> Arrays:
        model = LogisticRegression(**self._solving(weights.sum())).fit(features.astype(float), classes, weights)
        return _layers([model.coef_.T], [model.intercept_])

    def _solving(self, rows: float) -> dict[str, Any]:
        return {"alpha": 0.01, "solver": "newton-cholesky"}  # a trace of ridge, as a category's flags add up to 1


class Lasso(Logistic):
    name = "lasso"
    penalty: PositiveFloat = 0.001  # lambda, beside the mean loss, as in glmnet

    def _solving(self, rows: float) -> dict[str, Any]:
        return {"alpha": self.penalty * rows, "l1_ratio": 1.0}


class ElasticNet(Lasso):
    name = "elastic_net"
    mix: Share = 0.5

    def _solving(self, rows: float) -> dict[str, Any]:
        return super()._solving(rows) | {"l1_ratio": self.mix}


class Forest(RiskModel):
    """It learns the target class against all others."""

    name = "forest"
    trees: PositiveInt = 500
    features: PositiveInt = 5
    leaf: PositiveInt = 1

    def fit(self, features: np.ndarray, classes: np.ndarray, weights: np.ndarray, seed: int) -> Arrays:
        rows, shape = np.arange(len(classes)), forest.Shape(self.trees, features=self.features, leaf=self.leaf, split=2)
        target = Target(rows, classes == TARGET, weights, rows)
        grown = forest.Forest.fit(bin_features([features]), target, shape, np.random.default_rng(seed))
        return {"edges": bin_edges(features), **vars(grown)}

    def log_odds(self, learnt: Arrays, features: np.ndarray) -> np.ndarray:
        grown = forest.Forest(learnt["sizes"], learnt["nodes"], learnt["means"])
        votes = self.trees * grown.walk(in_bins(features, learnt["edges"]).T).ravel()
        return logit((votes + 0.5) / (self.trees + 1))  # half a vote each way, as no vote has no log odds


class Boosted(RiskModel):
    name = "xgboost"
    rounds: PositiveInt = 250
    rate: Share = 0.3
    depth: PositiveInt = 4
    rows: Share = 1.0  # drawn for each tree
    columns: Share = 1.0

    def fit(self, features: np.ndarray, classes: np.ndarray, weights: np.ndarray, seed: int) -> Arrays:
        keys: dict[str, object] = {
            "eta": self.rate,
            "max_depth": self.depth,
            "subsample": self.rows,
            "colsample_bytree": self.columns,
        }
        count = int(classes.max()) + 1
        keys |= {"objective": "multi:softprob", "num_class": count} if count > 2 else {"objective": "binary:logistic"}
        data = xgboost.QuantileDMatrix(features, classes, weight=weights, nthread=1)
        # With rare events, a first step of Newton's overshoots by far unless it is capped.
        trees = xgboost.train({**keys, "max_delta_step": 1, "seed": seed, "nthread": 1}, data, self.rounds)
        return {"trees": np.frombuffer(trees.save_raw("ubj"), np.uint8)}

    def log_odds(self, learnt: Arrays, features: np.ndarray) -> np.ndarray:
        trees = xgboost.Booster({"nthread": 1}, model_file=bytearray(learnt["trees"]))
        margins = trees.inplace_predict(features, predict_type="margin")
        return _target_against_rest(margins.reshape(len(features), -1).astype(float))


class Network(Layered):
    name = "network"
    units: PositiveInt = 25
    decay: PositiveFloat = 40  # of the weights, beside the summed loss, so that it fades as the rows grow

    def fit(self, features: np.ndarray, classes: np.ndarray, weights: np.ndarray, seed: int) -> Arrays:
        """It stops by the log loss of a tenth of its rows. The library's own rule is accuracy, blind to rare events."""
        rng, batch = np.random.default_rng(seed), int(np.clip(len(classes) // 200, 16, 512))
        is_watched = np.zeros(len(classes), dtype=bool)
        is_watched[np.lexsort([rng.random(len(classes)), classes])[:: round(1 / WATCHED)]] = True
        taught, watched = ((features[side], classes[side], weights[side]) for side in (~is_watched, is_watched))
        network = MLPClassifier(
            (self.units,),
            alpha=self.decay * batch / len(classes),
            batch_size=batch,
            random_state=np.random.RandomState(seed),
        )
        losses, best = [np.inf], {}
        while len(losses) <= MOST_EPOCHS and len(losses) - np.argmin(losses) <= PATIENCE:
            network.partial_fit(*taught, classes=np.unique(classes))
            learnt = _layers(network.coefs_, network.intercepts_)
            against = self.log_odds(learnt, watched[0]) * np.where(watched[1] == TARGET, -1, 1)
            if (loss := np.logaddexp(0, against) @ watched[2]) < min(losses):
                best = learnt
            losses.append(loss)
        return best


MODELS = {model.name: model for model in (Logistic, Lasso, ElasticNet, Forest, Boosted, Network)}


def _layers(weights: list[np.ndarray], biases: list[np.ndarray]) -> Arrays:
    parts = {"weights": weights, "biases": biases}
    return {f"{name}_{layer}": each.astype(float) for name, own in parts.items() for layer, each in enumerate(own)}


def _target_against_rest(margins: np.ndarray) -> np.ndarray:
    """From a margin for each class, or the one that two classes need."""
    if margins.shape[1] == 1:
        return margins[:, 0]
    return margins[:, TARGET] - logsumexp(np.delete(margins, TARGET, axis=1), axis=1)
