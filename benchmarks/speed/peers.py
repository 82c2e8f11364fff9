"""The same work by the peers: the PyPI `sidegraph` with graphify, and codegraph."""

import json

import ours
from subject import Subject


def codegraph(subject, programs):
    peer = Subject(subject.root.parent.with_suffix(".codegraph"), subject.source, programs=programs)
    peer.cold(ours.COLD, "codegraph", "init", ".")
    peer.time(ours.SYNC, lambda: peer.run("codegraph", "sync", "."), lambda: peer.edit(subject.busy), runs=3)
    return peer.figures


def sidegraph(subject, programs):
    peer = Subject(subject.root.parent.with_suffix(".peer"), subject.source, programs=programs)
    peer.cold(ours.COLD, "graphify", "update", ".")
    peer.run("sidegraph-init", "--no-settings", "--no-hooks")
    _write_store(peer, subject.drafts)
    peer.run("sidegraph-sync", "--force")
    peer.run("git", "add", ".sidegraph")
    peer.run("git", "commit", "-qm", "Records")
    ours.common_hooks(peer, subject, ["sidegraph-pre-tool-use"], ["sidegraph-session-start"])
    with peer.server("sidegraph-mcp") as call:
        anchor = {"name": subject.symbol, "file_path": subject.busy}
        ours.common_tools(peer, subject, call, anchor)
    return peer.figures


def _write_store(peer, drafts):
    """In its documented file format: through its own tools, each record would take more than a second."""
    source = {"author": None, "commit": None, "graph_version": None, "ref": None, "session_id": None, "source": "human"}
    fixed = {"scope": "repo", "status": "accepted", "valid_from": "2027-01-01T00:00:00Z", "provenance": source}
    for number, draft in enumerate(drafts):
        record, entity = (f"01{letter}{number:023}" for letter in "AB")
        path, _, name = draft["anchors"][0].partition("::")
        descriptor = {"file_path": path, "name": name}
        files = {
            f"decisions/{record}": {key: draft[key] for key in draft if key != "anchors"} | fixed | {"id": record},
            f"entities/{entity}": {
                "canonical_name": name,
                "descriptor": descriptor,
                "entity_id": entity,
                "kind": "concrete",
            },
            f"bindings/{record}": [{"entity_id": entity, "relation": "affects", "tier": 2, "weight": 1.0}],
        }
        for stem, body in files.items():
            (peer.root / ".sidegraph" / f"{stem}.json").write_text(json.dumps(body))
