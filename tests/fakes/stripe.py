"""Stripe on loopback: the calls that Fernery makes, shaped as in its API version `dahlia`.

What a customer would do on Stripe's pages, and what time would do, are methods. Each gives the
events that Stripe would send, for a test to deliver late, twice, out of order or never.
"""

import hmac
import json
import re
import secrets
import threading
import time
from copy import deepcopy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

KEY = "sk" + "_test_" + "fernery0" * 4
SECRET = "wh" + "sec_" + "fernery1" * 4
PRICES = {"price_person": (800, "usd"), "price_seat": (1200, "jpy")}
MONTH = 30 * 86_400


class Refusal(Exception):
    def __init__(self, status, message, kind="invalid_request_error", **more):
        self.status, self.body = status, {"error": {"type": kind, "message": message, **more}}


def signature(body, *, secret=SECRET, age=0):
    at = int(time.time()) - age
    return f"t={at},v1={hmac.new(secret.encode(), b'%d.%s' % (at, body), 'sha256').hexdigest()}"


def _new(prefix, kind, **fields):
    made = {"id": f"{prefix}_{secrets.token_hex(7)}", "object": kind, "created": int(time.time())}
    return made | {"livemode": False, "metadata": {}} | fields


def _list(url, rows):
    return {"object": "list", "url": url, "has_more": False, "data": rows}


def _find(table, uid):
    if uid not in table:
        raise Refusal(404, f"No such object: '{uid}'", code="resource_missing")
    return table[uid]


class FakeStripe:
    def __init__(self):
        self.customers, self.sessions, self.subscriptions = {}, {}, {}
        self.calls, self.down, self.refused = [], False, ()
        self.product = _new("prod", "product", name="Fernery", active=True, type="service")

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    # What happens at Stripe

    def pay(self, url):
        """Complete the Checkout page at that address."""
        session = self.sessions[url.rpartition("/")[2]]
        assert session["status"] == "open", "That page says that it has expired."
        made = _new("sub", "subscription", customer=session["customer"], status="active")
        item = _new("si", "subscription_item", subscription=made["id"], tax_rates=[])
        item |= {"price": self._price(session["price"]), "quantity": session["quantity"]}
        item["current_period_start"] = item["created"]
        item["current_period_end"] = item["created"] + MONTH
        made["items"] = _list(f"/v1/subscription_items?subscription={made['id']}", [item])
        made |= {"cancel_at": None, "cancel_at_period_end": False, "ended_at": None}
        made |= {"default_tax_rates": [], "latest_invoice": f"in_{secrets.token_hex(7)}"}
        self.subscriptions[made["id"]] = made
        session |= {"status": "complete", "subscription": made["id"]}
        return [
            self._event("customer.subscription.created", made | {"status": "incomplete"}),
            *self.change("invoice.paid"),
            self._event("checkout.session.completed", session),
        ]

    @property
    def latest(self):
        return list(self.subscriptions.values())[-1]

    def change(self, invoice_event=None, **values):
        self.latest.update(values)
        ended = self.latest["status"] == "canceled"
        events = [self._event(f"customer.subscription.{'deleted' if ended else 'updated'}")]
        if invoice_event:
            payer = self.customers[self.latest["customer"]]
            invoice = _new("in", "invoice", customer=payer["id"], customer_email=payer["email"])
            events.append(self._event(invoice_event, invoice))
        return events

    def fail_payment(self):
        return self.change("invoice.payment_failed", status="past_due")

    def cancel_at_period_end(self):
        end = self.latest["items"]["data"][0]["current_period_end"]
        return self.change(cancel_at=end, cancel_at_period_end=True)

    def end(self):
        return self.change(status="canceled", ended_at=int(time.time()))

    def delete_customer(self, uid):
        if (customer := _find(self.customers, uid)).get("deleted"):
            _find({}, uid)
        for each in self.subscriptions.values():
            if each["customer"] == uid:
                each |= {"status": "canceled", "ended_at": int(time.time())}
        self.customers[uid] = {"id": uid, "object": "customer", "deleted": True}
        return [self._event("customer.deleted", customer)]

    def _event(self, kind, about=None):
        return _new("evt", "event", type=kind, data={"object": deepcopy(about or self.latest)})

    # The API

    def answer(self, method, path, given):
        if self.down:
            raise Refusal(500, "An unknown error occurred", "api_error")
        if any(f"{method} {path}".startswith(each) for each in self.refused):
            raise Refusal(400, "That cannot be done.")
        match method, *path.split("/")[2:]:
            case "GET", "account":
                return {"id": "acct_1", "object": "account", "type": "standard", "country": "GB"}
            case "GET", "prices", uid:
                expanded = {"product": self.product} if "product" in given.values() else {}
                return self._price(uid) | expanded
            case "GET", "products", uid:
                return _find({self.product["id"]: self.product}, uid)
            case "POST", "customers":
                made = _new("cus", "customer", email=given.get("email"), name=given.get("name"))
                return self.customers.setdefault(made["id"], made)
            case "GET", "customers", uid:
                return _find(self.customers, uid)
            case "DELETE", "customers", uid:
                self.delete_customer(uid)
                return self.customers[uid]
            case "POST", "checkout", "sessions":
                return self._checkout(given)
            case "POST", "checkout", "sessions", uid, "expire":
                if _find(self.sessions, uid)["status"] != "open":
                    raise Refusal(400, "Only Checkout Sessions that are open can be expired.")
                self.sessions[uid]["status"] = "expired"
                return self.sessions[uid]
            case "POST", "billing_portal", "sessions":
                _find(self.customers, given["customer"])
                made = _new("bps", "billing_portal.session", **given)
                return made | {"url": f"{self.url}/p/session/{made['id']}"}
            case "GET", "subscriptions":
                rows = [
                    s for s in self.subscriptions.values() if s["customer"] == given["customer"]
                ]
                shown = [s for s in rows if given.get("status") == "all" or not s["ended_at"]]
                return _list(path, shown[::-1])
            case "GET", "subscriptions", uid:
                return _find(self.subscriptions, uid)
            case "POST", "subscriptions", uid:
                items = {i["id"]: i for i in _find(self.subscriptions, uid)["items"]["data"]}
                _find(items, given["items[0][id]"])["quantity"] = int(given["items[0][quantity]"])
                return self.subscriptions[uid]
        raise Refusal(404, f"Unrecognized request URL ({method}: {path}).")

    def _price(self, uid):
        amount, currency = _find(PRICES, uid)
        monthly = {"interval": "month", "interval_count": 1, "usage_type": "licensed"}
        price = _new("price", "price", id=uid, product=self.product["id"], recurring=monthly)
        price |= {"active": True, "type": "recurring", "billing_scheme": "per_unit"}
        return price | {"unit_amount": amount, "currency": currency}

    def _checkout(self, given):
        self._price(price := given["line_items[0][price]"])
        if _find(self.customers, given["customer"]).get("deleted"):
            _find({}, given["customer"])
        if given["mode"] != "subscription" or not re.match("https?://", given["success_url"]):
            raise Refusal(400, "A recurring price needs the mode subscription, and a valid URL.")
        made = _new("cs_test", "checkout.session", status="open", customer=given["customer"])
        made |= {"price": price, "quantity": int(given["line_items[0][quantity]"])}
        made |= {"success_url": given["success_url"], "url": f"{self.url}/c/pay/{made['id']}"}
        return self.sessions.setdefault(made["id"], made)


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        fake, parts = self.server.fake, urlsplit(self.path)
        form = self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()
        fake.calls.append((self.command, parts.path, dict(self.headers)))
        try:
            if self.headers["Authorization"] != f"Bearer {KEY}":
                raise Refusal(401, "Invalid API Key provided")
            given = dict(parse_qsl(form or parts.query))
            status, reply = 200, fake.answer(self.command, parts.path, given)
        except Refusal as refusal:
            status, reply = refusal.status, refusal.body
        body = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Request-Id", f"req_{len(fake.calls)}")
        self.send_header("Stripe-Should-Retry", "false")
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_DELETE = _serve

    def log_message(self, *_):
        pass
