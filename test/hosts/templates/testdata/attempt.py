"""Tries every expression in one task. A loop would take several times as long."""

import json
from pathlib import Path

from ansible.plugins.action import ActionBase
from ansible.template import trust_as_template


class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        folder = Path(task_vars["playbook_dir"])
        expressions = json.loads((folder / "expressions.json").read_bytes())
        (folder / "outcomes.json").write_text(json.dumps([self.attempt(e) for e in expressions]))
        return {}

    def attempt(self, expression):
        try:
            return {"Value": self._templar.evaluate_expression(trust_as_template(expression), escape_backslashes=False)}
        except Exception as error:
            return {"Error": str(error)}
