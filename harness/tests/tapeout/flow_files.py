"""Small files in the shapes that Tiny Tapeout's flow writes. Their figures are made up."""

import io
import json
import zipfile
from xml.sax.saxutils import quoteattr

SLOW, TYPICAL, FAST = "max_ss_100C_1v60", "nom_tt_025C_1v80", "min_ff_n40C_1v95"
RUN = "runs/wokwi"
GDS = b"\x00\x06\x00\x02\x02\x58 a layout"

TEMPLATE = {
    ".github/workflows/gds.yaml": "name: gds\n# pdk: sky130A\n",
    "info.yaml": 'project:\n  title: ""\n  top_module: tt_um_example\n',
    "README.md": "A template.\n",
    "src/project.v": "module tt_um_example; endmodule\n",
    "src/config.json": '{"//": "one", "CLOCK_PERIOD": 20, "//": "two", "PINS": {"a": [1]}}',
    "test/requirements.txt": "cocotb\n",
}


def metrics(slow=3.0, typical=8.0, hold=0.1, **others):
    """Where a slack is negative, 19 paths from pins miss. None leaves a key out."""
    values = {
        "design__instance__area": 16493.3,
        "design__instance__area__stdcell": 500.5,
        "design__instance__count": 4000,
        "design__instance__count__stdcell": 250,
        "design__instance__utilization": 0.0303,
        "design__die__bbox": "0.0 0.0 161.0 111.52",
        "timing__setup__ws": min(slow, typical),
        "timing__hold__ws": hold,
        "magic__drc_error__count": 0,
        "design__lvs_error__count": 0,
    }
    for corner, setup in [(SLOW, slow), (TYPICAL, typical), (FAST, 12.0)]:
        values[f"timing__setup__ws__corner:{corner}"] = setup
        values[f"timing__hold__ws__corner:{corner}"] = hold if corner == FAST else 0.5
        values[f"timing__setup_vio__count__corner:{corner}"] = 19 * (setup < 0)
        values[f"timing__setup_r2r_vio__count__corner:{corner}"] = 0
    rows = [f"{key},{value}" for key, value in (values | others).items() if value is not None]
    return "\r\n".join(["Metric,Value", *rows, ""])


def violators(slack):
    count = 19 * (slack < 0)
    lines = [
        f"[setup in-reg] ui_in[{n % 8}] -> _{n}_/D : {slack + n / 100:f}" for n in range(count)
    ]
    return "\n".join(["=====", "Violator List", "=====", *lines, ""])


def results(suite, tag, passed=("a", "b"), failed=None):
    cases = [f'<testcase name="{name}"/>' for name in passed]
    for name, message in (failed or {}).items():
        fault = f"<{tag} message={quoteattr(message)}>Traceback: a line of source</{tag}>"
        cases.append(f'<testcase name="{name}">{fault}</testcase>')
    return f'<testsuites><testsuite name="{suite}">{"".join(cases)}</testsuite></testsuites>'


def precheck(**cases):
    return {"results.xml": results("Tiny Tapeout Prechecks", "error", **cases)}


def gate_level(**cases):
    return {"results.xml": results("test", "failure", **cases)}


def logs(slow=3.0, typical=8.0, errors="", **others):
    """`GDS_logs` of a flow that reached its last step."""
    return {
        f"{RUN}/error.log": errors,
        f"{RUN}/final/metrics.csv": metrics(slow, typical, **others),
        f"{RUN}/resolved.json": '{"CLOCK_PERIOD": 20, "meta": {"librelane_version": "3.0.3"}}',
        f"{RUN}/55-openroad-stapostpnr/{SLOW}/violator_list.rpt": violators(slow),
        f"{RUN}/55-openroad-stapostpnr/{TYPICAL}/violator_list.rpt": violators(typical),
        f"{RUN}/12-openroad-staprepnr/{SLOW}/violator_list.rpt": violators(-9),
    }


def green(slow=3.0, **others):
    """All the artifacts of a build whose three jobs passed."""
    return {
        "GDS_logs": logs(slow, **others),
        "tt_submission": {
            "info.yaml": "project:\n  tiles: 1x1\n  top_module: tt_um_counter\n",
            "tt_submission/stats/metrics.csv": metrics(slow, **others),
            "tt_submission/commit_id.json": json.dumps({"app": "Tiny Tapeout main 0123abcd"}),
            "tt_submission/pdk.json": json.dumps({"FLOW_VERSION": "3.0.3", "PDK": "sky130A"}),
            "tt_submission/tt_um_counter.gds": GDS,
            "tt_submission/tt_um_counter.v": "module tt_um_counter; endmodule\n",
        },
        "gds_render": {"gds_render.png": b"\x89PNG"},
        "precheck_reports": precheck(),
        "gatelevel_test_results": gate_level(),
    }


def job_log(command, *output):
    lines = [
        *("##[group]Run pip install", "##[endgroup]", "an earlier step"),
        *(f"##[group]Run {command}", "shell: bash", "##[endgroup]", *output),
        *("##[error]Process completed with exit code 1.", "##[group]Run cat", "##[error]Later."),
    ]
    return "\ufeff" + "".join(f"2026-01-01T00:00:00.0000000Z {line}\n" for line in lines)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return buffer.getvalue()


def write(folder, files):
    """`files` maps names to contents, or to more of the same."""
    for name, content in files.items():
        if isinstance(content, dict):
            write(folder / name, content)
        else:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
