"""A mail server on loopback that speaks as much of RFC 5321 as sending one message takes."""

import email
import email.policy
import socketserver
import threading


class _Session(socketserver.StreamRequestHandler):
    def say(self, line):
        self.wfile.write(f"{line}\r\n".encode())

    def handle(self):
        self.say("220 fake")
        for line in self.rfile:
            verb = line[:4].upper()
            if verb == b"QUIT":
                return self.say("221 bye")
            if verb == b"RCPT" and self.server.refusing:
                self.say("550 no such mailbox")
                continue
            if verb == b"DATA":
                self.say("354 go on")
                raw = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.messages.append(
                    email.message_from_bytes(raw, policy=email.policy.default)
                )
            self.say("250 ok")


class FakeSmtp(socketserver.TCPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Session)
        self.messages, self.refusing = [], False

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
