import hashlib
import hmac
import time

from flask import Flask, abort, request

from . import auth, booking, config


def verify_hook():
    secret = config.hook_secret(request.path.split("/")[2])
    stamp = request.headers.get("X-Timestamp", "")
    if not secret or not stamp.isdigit() or abs(time.time() - int(stamp)) > 300:
        abort(401)
    signed = stamp.encode() + b"." + request.get_data()
    expected = hmac.new(secret.encode(), signed, hashlib.sha256).hexdigest()
    if not hmac.compare_digest(expected, request.headers.get("X-Signature", "")):
        abort(401)


def create_app():
    app = Flask(__name__)
    app.logger.setLevel("INFO")
    app.register_blueprint(auth.bp)
    app.register_blueprint(booking.bp)

    @app.before_request
    def guard():
        if request.path.startswith("/hooks/"):
            verify_hook()
        elif request.method not in ("GET", "HEAD"):  # noqa: SIM102
            if request.headers.get("Origin") != config.SITE_ORIGIN:
                abort(403)

    @app.after_request
    def finish(response):
        response.headers["Referrer-Policy"] = "no-referrer"
        response.headers["Cache-Control"] = "no-store"
        app.logger.info("%s %s %s", request.method, request.url_rule, response.status)
        return response

    @app.get("/healthz")
    def health():
        return {"ok": True}

    return app
