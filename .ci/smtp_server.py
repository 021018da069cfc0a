"""An SMTP server for the tests of mail: aiosmtpd on loopback, which prints each mail that it takes as a line of JSON.

    smtp_server.py plain|starttls|tls PORT [PEM]

With TLS it takes mail only after a login. It knows no mailbox named `nobody`, and is always too busy for `busy`.
"""

import asyncio
import email
import email.policy
import json
import ssl
import sys
from typing import Any

from aiosmtpd.smtp import SMTP, AuthResult, Envelope, LoginPassword, Session

LOGIN = LoginPassword(b"mailer@example.com", b"p/ss w#rd")
REFUSALS = {"nobody": "550 5.1.1 No such mailbox", "busy": "451 4.7.1 Try again later"}


class Printer:
    async def handle_RCPT(self, _: SMTP, __: Session, envelope: Envelope, address: str, ___: list[str]) -> str:  # noqa: N802
        if refusal := REFUSALS.get(address.partition("@")[0]):
            print(f"refused {address}", flush=True)
            return refusal
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, _: SMTP, session: Session, envelope: Envelope) -> str:  # noqa: N802
        message = email.message_from_bytes(envelope.original_content or b"", policy=email.policy.default)
        mail = {
            "to": envelope.rcpt_tos,
            "loggedIn": bool(session.authenticated),
            "headers": {name: str(value) for name, value in message.items()},
            "text": message.get_content(),
        }
        print(json.dumps(mail), flush=True)
        return "250 2.0.0 Queued as T35T"


def check_login(_: SMTP, __: Session, ___: Envelope, ____: str, login: Any) -> AuthResult:  # noqa: ANN401
    return AuthResult(success=login == LOGIN, handled=False)


async def serve(mode: str, port: str, pem: str = "") -> None:
    tls = None
    if mode != "plain":
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        tls.load_cert_chain(pem)

    def session() -> SMTP:
        return SMTP(
            Printer(),
            hostname="mail.example.com",
            tls_context=tls if mode == "starttls" else None,
            require_starttls=mode == "starttls",
            authenticator=check_login,
            auth_required=mode != "plain",
            # aiosmtpd counts only STARTTLS as TLS.
            auth_require_tls=mode != "tls",
        )

    loop = asyncio.get_running_loop()
    server = await loop.create_server(session, "127.0.0.1", int(port), ssl=tls if mode == "tls" else None)
    print(f"listening on {server.sockets[0].getsockname()[1]}", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(serve(*sys.argv[1:]))
