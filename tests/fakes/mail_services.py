"""Resend's and Postmark's routes for sending one message."""

from tests.fakes.serving import FakeServer, Raw


class FakeMailService(FakeServer):
    def __init__(self):
        self.requests, self.failing = [], None

    def answer(self, request):
        if self.failing:
            return Raw({"message": "No.", "ErrorCode": 10, "Message": "No."}, self.failing)
        self.requests.append(request)
        if request.path.endswith("/emails"):
            return Raw({"id": "1"})
        return Raw({"To": request.body["To"], "MessageID": "1", "ErrorCode": 0, "Message": "OK"})
