"""A result as JUnit XML, for a CI system's test report."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from validation_assets.dossier.wording import printable
from validation_assets.records.finding import Finding
from validation_assets.records.result import Result
from validation_assets.records.verdict import Verdict


def junit(result: Result) -> bytes:
    """One test a finding. What stands between a case and a PASS is a failure; only a PASS is a success."""
    suites = Element("testsuites", name="assay")
    for case in result.cases:
        suite = SubElement(suites, "testsuite", name=case.case, tests=str(len(case.findings)))
        properties = SubElement(suite, "properties")
        for name, value in {"verdict": case.verdict.value, "run_id": case.run_id or ""}.items():
            SubElement(properties, "property", name=name, value=value)
        suite.extend([_test(case.case, finding) for finding in case.findings])
        for count, tag in {"failures": "failure", "errors": "error", "skipped": "skipped"}.items():
            suite.set(count, str(len(suite.findall(f"testcase/{tag}"))))
    indent(suites)
    return bytes(tostring(suites, encoding="utf-8", xml_declaration=True))


def _test(case: str, finding: Finding) -> Element:
    about = ", ".join(filter(None, [finding.backend, *finding.subject]))
    name = _text(f"{finding.check}[{about}]" if about else finding.check)
    test, message = Element("testcase", classname=f"assay.{case}", name=name), _text(finding.message)
    if finding.verdict is Verdict.PASS:
        SubElement(test, "system-out").text = message
    elif finding.is_open:
        tag = "error" if "crash" in finding.details else "failure"
        SubElement(test, tag, type=finding.verdict.value, message=message).text = message
    else:
        SubElement(test, "skipped", message=f"{finding.verdict.value}: {message}")
    return test


def _text(text: str) -> str:
    return printable(text, 4000).replace("\ufffe", "").replace("\uffff", "")
