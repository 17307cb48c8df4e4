"""The check on the layout of src/ finds each kind of fault."""

import sys

import pytest
from daemon import ROOT

sys.path.append(str(ROOT / "tests"))
import structure

FAULTS = {
    "must not include": {"text/a.c": '#include "engine/b.h"', "engine/b.h": ""},
    "only for server/http/": {"server/api/a.c": "#include <microhttpd.h>"},
    "is in no wing": {"misc/a.c": ""},
    "a circle: text/a -> text/b": {
        "text/a.c": '#include "text/b.h"',
        "text/b.h": '#include "text/a.h"',
        "text/a.h": "",
    },
    "a circle: text/x/ -> text/y/": {
        "text/x/a.c": '#include "text/y/b.h"',
        "text/y/c.c": '#include "text/x/d.h"',
        "text/y/b.h": "",
        "text/x/d.h": "",
    },
    "sl_thing is defined in": {
        "text/a.h": "typedef struct {\n} sl_thing;",
        "base/b.c": "typedef int sl_thing;",
    },
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_the_layout_is_found(fault):
    [found] = [line for check in structure.CHECKS for line in check(FAULTS[fault])]
    assert fault in found
