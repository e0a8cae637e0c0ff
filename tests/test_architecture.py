import re

from tests.helpers import ROOT

ORDER = """errors limits progress terminal backend atomic data datasets sampling layers losses
optimizers training evaluation calibration exports models classifiers plots"""


def test_imports_run_one_way_and_only_backend_knows_the_frameworks():
    order = ORDER.split()
    paths = [*(ROOT / "kgkeras").glob("*/**/*.py"), *(ROOT / "kgkeras").glob("[a-z]*.py")]
    assert paths
    for path in paths:
        folder, source = (
            path.relative_to(ROOT).parts[1].removesuffix(".py"),
            path.read_text("utf-8"),
        )
        imported = re.findall(r"^\s*from kgkeras(?:\.| import )(\w+)", source, re.MULTILINE)
        assert set(imported) <= set(order[: order.index(folder) + 1]), path
        frameworks = re.findall(r"^\s*(?:import|from) (tensorflow|jax)\b", source, re.MULTILINE)
        assert folder == "backend" or not frameworks, path
