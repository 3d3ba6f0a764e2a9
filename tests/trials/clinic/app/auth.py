import secrets

from flask import Blueprint, abort, jsonify, request
from itsdangerous import BadSignature, URLSafeTimedSerializer

from . import config, db, notify

bp = Blueprint("auth", __name__)
_signer = URLSafeTimedSerializer(config.SECRET_KEY, salt="larch")


def make_token(value):
    return _signer.dumps(value)


def read_token(token, max_age):
    try:
        return _signer.loads(token, max_age=max_age)
    except BadSignature:
        abort(401)


def current_patient():
    return read_token(request.cookies.get("sid", ""), config.SESSION_SECONDS)


@bp.post("/login/start")
def start():
    challenge, code = secrets.token_hex(16), f"{secrets.randbelow(10**6):06d}"
    with db.connect() as conn:
        patient = conn.execute(
            "SELECT id FROM patients WHERE mobile = %s AND born_on = %s",
            (request.json["mobile"], request.json["born_on"]),
        ).fetchone()
        if patient:
            conn.execute(
                "INSERT INTO login_codes (id, patient_id, code) VALUES (%s, %s, %s)",
                (challenge, patient["id"], code),
            )
            body = f"Your Larch code is {code}"
            notify.enqueue(conn, patient["id"], "sms", body, challenge, essential=True)
    return {"challenge": challenge}


@bp.post("/login/finish")
def finish():
    with db.connect() as conn:
        row = conn.execute(
            """UPDATE login_codes SET attempts = attempts + 1
               WHERE id = %s AND attempts < %s
                 AND created_at > now() - make_interval(secs => %s)
               RETURNING patient_id, code""",
            (request.json["challenge"], config.CODE_ATTEMPTS, config.CODE_SECONDS),
        ).fetchone()
        ok = row and secrets.compare_digest(row["code"], request.json["code"])
        if ok:
            conn.execute("DELETE FROM login_codes WHERE id = %s", (request.json["challenge"],))
    if not ok:
        abort(401)
    response = jsonify(ok=True)
    response.set_cookie("sid", make_token(row["patient_id"]), secure=True, httponly=True, samesite="Lax")
    return response
