"""One Optuna study for each line of standard input. The benchmark plays the solver."""

import json
import random
import sys
import warnings
from typing import Any

import optuna  # type: ignore[import-not-found, unused-ignore]


def send(**message: object) -> None:
    print(json.dumps(message), flush=True)


def suggest(trial: optuna.Trial, name: str, parameter: dict[str, Any]) -> object:
    if "Choice" in parameter:
        return trial.suggest_categorical(name, parameter["Choice"])
    span = parameter["Range"]
    if span["is_whole"]:
        return trial.suggest_int(name, int(span["low"]), int(span["high"]), log=span["is_log"])
    return trial.suggest_float(name, span["low"], span["high"], log=span["is_log"])


def as_text(setting: dict[str, Any]) -> dict[str, str]:
    return {name: str(value) for name, value in setting.items()}


def search(space: dict[str, Any], repeat: int, budgets: list[int]) -> None:
    """Sends the best setting as each budget runs out. A trial that has begun may finish."""
    study = optuna.create_study(
        direction="maximize",
        sampler=optuna.samplers.TPESampler(multivariate=True, seed=repeat),
        pruner=optuna.pruners.WilcoxonPruner(p_threshold=0.1),
    )
    shuffler = random.Random(repeat)
    runs = 0
    for budget in budgets:
        while runs < budget:
            trial = study.ask()
            send(run=as_text({name: suggest(trial, name, space[name]) for name in space}))
            scores: list[tuple[int, float]] = list(enumerate(json.loads(sys.stdin.readline())))
            shuffler.shuffle(scores)
            seen = []
            for seed, score in scores:
                seen.append(score)
                trial.report(score, seed)
                if trial.should_prune():
                    break
            runs += len(seen)
            # Optuna's manual advises telling a pruned trial's mean, so that the sampler learns.
            study.tell(trial, sum(seen) / len(seen))
        send(best=as_text(study.best_params))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    while line := sys.stdin.readline():
        search(**json.loads(line))
