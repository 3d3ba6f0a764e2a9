from datetime import datetime

import psycopg
from psycopg.rows import dict_row

from . import config


def connect():
    return psycopg.connect(config.DATABASE_URL, row_factory=dict_row, prepare_threshold=None)


def clinic_now():
    return datetime.now(config.CLINIC_TZ).replace(tzinfo=None)
