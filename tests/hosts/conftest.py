import pytest

from tests.hosts.conversation import Conversation


@pytest.fixture
def recorded(shop):
    shop.propose(
        {
            "kind": "gotcha",
            "title": "Charges",
            "choice": "A timeout may still settle.",
            "anchors": ["shop/pay.py::charge"],
        },
        {"kind": "adr", "title": "Refunds", "choice": "Credit the same card.", "anchors": ["shop/pay.py::refund"]},
        {"kind": "lesson", "title": "Totals", "choice": "Floats lost cents.", "anchors": ["shop/cart.py::Cart.total"]},
        {"kind": "constraint", "title": "Everywhere", "choice": "Never log a card number."},
    )
    shop.commit()
    return shop


@pytest.fixture
def chat(recorded):
    return Conversation(recorded)
