"""The words that records use for statuses, fields, sections and months. vocabulary.py looks them up.

Each table maps a meaning to its words in each language, with the likeliest word first.
"""

STATUS_WORDS = {
    "accepted": {
        "en": "accepted, confirmed, approved, adopted, decided, agreed, ratified, active, implemented, implementing, "
        "implementable, final, finalized, finalised, done, complete, completed, in effect, in force, in use, current, "
        "amended, shipped, released, landed, merged, enacted, committed, stable, settled, locked, resolved, valid, "
        "published",
        "zh": "接受, 确认, 采纳, 采用, 通过, 批准, 决定, 实施, 实现, 生效, 完成, 確認, 採納, 通過, 實施, "
        "拍板, 敲定, 定稿",
        "ja": "承認, 採用, 採択, 受理, 受諾, 承諾, 決定, 確定, 合意, 有効, 実装済, 完了, 受け入れ",
        "de": "akzeptiert, angenommen, beschlossen, entschieden, genehmigt, bestätigt, freigegeben, umgesetzt, "
        "implementiert, gültig, aktiv",
        "fr": "accepté, acceptée, approuvé, approuvée, adopté, adoptée, validé, validée, décidé, décidée, acté, actée, "
        "confirmé, confirmée, en vigueur, implémenté, actif",
        "es": "aceptado, aceptada, aprobado, aprobada, adoptado, adoptada, decidido, decidida, confirmado, confirmada, "
        "vigente, resuelto, resuelta, implementado, implementada, activo",
        "pt": "aceito, aceita, aceite, aprovado, aprovada, adotado, adotada, em vigor, ativo",
    },
    "partially superseded": {
        "en": "partially superseded, partly superseded, superseded in part, partially superceded, partially replaced",
        "zh": "部分取代, 部分被取代, 部分替代, 部分被替代",
        "ja": "一部置き換え, 一部置換",
        "de": "teilweise ersetzt, teilweise abgelöst",
        "fr": "partiellement remplacé, partiellement remplacée",
        "es": "parcialmente reemplazado, parcialmente reemplazada, parcialmente sustituido, parcialmente sustituida",
        "pt": "parcialmente substituído, parcialmente substituída",
    },
    "superseded": {
        "en": "superseded, superceded, superseeded, replaced, historical",
        "zh": "被取代, 被替代, 取代, 替代, 被替换",
        "ja": "置き換え, 置換, 差し替え, 代替",
        "de": "ersetzt, abgelöst, überholt",
        "fr": "remplacé, remplacée, supplanté, supplantée",
        "es": "reemplazado, reemplazada, sustituido, sustituida, superado, superada, supersedido, supersedida",
        "pt": "substituído, substituída",
    },
    "deprecated": {
        "en": "deprecated, obsolete, obsoleted, retired, reverted, reversed, revoked, rescinded, overturned, outdated, "
        "rolled back, removed, discontinued, expired, inactive, no longer, sunset, no longer applies, "
        "no longer applicable, no longer valid, no longer relevant, no longer in force",
        "zh": "废弃, 弃用, 废止, 作废, 过时, 撤销, 回滚, 廢棄, 棄用",
        "ja": "非推奨, 廃止, 廃棄, 無効",
        "de": "veraltet, obsolet, aufgehoben, zurückgenommen, ungültig",
        "fr": "déprécié, dépréciée, obsolète, caduc, caduque, abrogé",
        "es": "obsoleto, obsoleta, deprecado, deprecada, en desuso, revertido, revertida",
        "pt": "depreciado, depreciada, descontinuado, descontinuada, revogado, revogada",
    },
    "proposed": {
        "en": "proposed, proposal, draft, drafted, drafting, pending, provisional, tentative, open, wip, "
        "work in progress, review, in review, under review, needs review, ready for review, under discussion, "
        "in discussion, discussion, discussing, under consideration, awaiting, rfc, request for comments, submitted, "
        "undecided, not yet, candidate, idea, planned, to be decided, approval pending, prediscussion, ideation, "
        "final comment period",
        "zh": "提议, 提案, 草案, 草稿, 待定, 建议, 讨论中, 评审中, 审核中, 待审, 待评审, 待确认, 提議, "
        "确认中, 待决策, 待决定",
        "ja": "提案, 下書き, ドラフト, 検討中, 議論中, レビュー中, 承認待ち, 未承認, 未決定, 暫定, 決定待ち, 確認中",
        "de": "vorgeschlagen, vorschlag, entwurf, offen, in prüfung, in diskussion, zur diskussion, vorläufig",
        "fr": "proposé, proposée, proposition, brouillon, en discussion, en attente, en revue, provisoire, "
        "en cours de discussion",
        "es": "propuesto, propuesta, borrador, pendiente, en revisión, en discusión, en evaluación",
        "pt": "proposto, proposta, rascunho, pendente, em revisão, em discussão, em análise, em avaliação",
    },
    "deferred": {
        "en": "deferred, postponed, on hold, parked, paused, shelved, suspended, dormant",
        "zh": "搁置, 推迟, 暂缓, 延期, 擱置",
        "ja": "保留, 先送り",
        "de": "zurückgestellt, vertagt, verschoben",
        "fr": "reporté, reportée, différé, différée, ajourné, ajournée",
        "es": "aplazado, aplazada, pospuesto, pospuesta, diferido, diferida",
        "pt": "adiado, adiada, postergado, postergada",
    },
    "rejected": {
        "en": "rejected, withdrawn, declined, abandoned, cancelled, canceled, dropped, discarded, denied, refused, "
        "not accepted, not approved, not adopted, decided against, decided not, wont do, wont fix, wontfix",
        "zh": "否决, 拒绝, 驳回, 撤回, 放弃, 未通过, 不采纳, 未采纳, 否決, 拒絕",
        "ja": "却下, 不採用, 棄却, 拒否, 取り下げ, 不承認, 見送り",
        "de": "abgelehnt, verworfen, zurückgezogen, nicht akzeptiert, nicht angenommen",
        "fr": "rejeté, rejetée, refusé, refusée, retiré, retirée, abandonné, abandonnée, annulé, annulée",
        "es": "rechazado, rechazada, descartado, descartada, retirado, retirada, cancelado, cancelada",
        "pt": "rejeitado, rejeitada, recusado, recusada, abandonado, abandonada",
    },
}

FIELDS = {
    "status": {
        "en": "status, state, current status, decision status, adr status, rfc status, status history, "
        "approval status, page status, status and date",
        "zh": "状态, 狀態, 当前状态, 决策状态",
        "ja": "ステータス, 状態",
        "de": "zustand, status der entscheidung",
        "fr": "statut, état, statut de la décision",
        "es": "estado, estatus, estado de la decisión",
        "pt": "situação, status da decisão, estado da decisão",
    },
    "date": {
        "en": "date, decision date, decision time, date decided, decided on, decided, date accepted, accepted on, "
        "accepted at, approved on, created, created at, created on, creation date, date created, "
        "start date, date proposed, last updated, updated, last modified, withdrawn at, revdate",
        "zh": "日期, 决策时间, 决策日期, 时间, 创建日期",
        "ja": "日付, 決定日, 作成日, 日時",
        "de": "datum, entscheidungsdatum",
        "fr": "date de décision",
        "es": "fecha, fecha de decisión",
        "pt": "data, data da decisão",
    },
    "title": {"en": "title", "zh": "标题", "ja": "タイトル", "de": "titel", "fr": "titre", "es": "título"},
    "number": {"en": "id, number, no, num, adr, ref", "zh": "编号", "ja": "番号", "de": "nr, nummer", "es": "número"},
    "keywords": {
        "en": "keywords, tags",
        "zh": "关键词, 标签",
        "ja": "キーワード, タグ",
        "de": "schlagwörter, stichwörter",
        "fr": "mots clés",
        "es": "palabras clave, etiquetas",
        "pt": "palavras chave",
    },
    "supersedes": {
        "en": "supersedes, supercedes, superseeds, replaces, obsoletes, superseding",
        "zh": "取代, 替代",
        "ja": "置き換え対象, 置換対象",
        "de": "ersetzt",
        "fr": "remplace",
        "es": "reemplaza a, reemplaza, sustituye a, sustituye, supersede a, supersede",
        "pt": "substitui",
    },
    "superseded by": {
        "en": "superseded by, superceded by, superseeded by, supersededby, replaced by, replacedby, obsoleted by",
        "zh": "被取代, 被替代, 取代者",
        "ja": "後継, 置き換え先",
        "de": "ersetzt durch, abgelöst durch, ersetzt von, abgelöst von",
        "fr": "remplacé par, remplacée par",
        "es": "reemplazado por, reemplazada por, sustituido por, sustituida por, superado por, superada por",
        "pt": "substituído por, substituída por, substituído pelo, substituído pela, substituída pela",
    },
    "links": {
        "en": "links, more information, related, related decisions, related adrs, relations, relationships, references",
        "zh": "链接, 相关决策",
        "ja": "リンク, 関連",
        "de": "verweise",
        "fr": "liens",
        "es": "enlaces",
        "pt": "ligações",
    },
    "history": {
        "en": "changelog, change log, history, revision history",
        "zh": "变更记录",
        "ja": "変更履歴",
        "de": "historie",
        "fr": "historique",
        "es": "historial",
        "pt": "histórico",
    },
    "metadata": {"en": "metadata, meta, header, info, preamble", "zh": "元数据, 基本信息", "de": "metadaten"},
}

# These more often label something else, such as a date, so they count only before a bare status.
DOUBTFUL_STATUS_LABELS = ("stand", "lifecycle", "estado actual", "status atual", "statut actuel")

SECTIONS = {
    "context": {
        "en": "context and problem statement, context, background, problem, problem statement, motivation, issue",
        "zh": "背景, 上下文, 问题",
        "ja": "コンテキスト, 文脈, 課題",
        "de": "kontext, kontext und problemstellung, hintergrund, problemstellung",
        "fr": "contexte, contexte et problématique, problème",
        "es": "contexto, contexto y problema, antecedentes, problema",
        "pt": "contexto e problema",
    },
    "options": {
        "en": "considered options, options considered, options, solution comparison",
        "zh": "备选方案, 方案对比, 选项",
        "ja": "選択肢, 検討した選択肢",
        "de": "optionen, betrachtete optionen",
        "fr": "options envisagées, options considérées",
        "es": "opciones, opciones consideradas",
        "pt": "opções, opções consideradas",
    },
    "choice": {
        "en": "decision outcome, decision, choice, chosen solution, chosen option, final decision, the decision, "
        "decision made, preferred option, our decision, what we decided, decision and rationale, decisions",
        "zh": "选定方案, 最终决策, 决策, 决定, 决策结果, 決策",
        "ja": "決定, 決定事項, 決定内容, 意思決定",
        "de": "entscheidung, beschluss, ergebnis der entscheidung, entscheidungen",
        "fr": "décision, décision prise, solution retenue, résultat de la décision, choix",
        "es": "decisión, decisión tomada, resultado de la decisión, decisiones",
        "pt": "decisão, decisão tomada, resultado da decisão, decisões",
    },
    # What stands for the choice in a record that has no section of that name.
    "proposal": {
        "en": "chosen, outcome, result, results, resolution, conclusion, proposal, proposed solution, solution, "
        "proposed decision, architectural decision, architecture decision, "
        "recommendation, what, proposed design, proposed change, summary, abstract, detailed design, design",
        "zh": "结论, 方案, 提案, 摘要",
        "ja": "結論, 概要",
        "de": "ergebnis, lösung, vorschlag, zusammenfassung",
        "fr": "proposition, résumé",
        "es": "propuesta, solución, resumen",
        "pt": "proposta, solução, resumo",
    },
    "reasons": {
        "en": "rationale, reasons, reason, why, decision rationale, reasoning, justification, decision drivers",
        "zh": "决策理由, 理由, 原因",
        "ja": "根拠, 決定理由",
        "de": "begründung, gründe, grund",
        "fr": "raisons, pourquoi",
        "es": "justificación, razones, motivo, por qué",
        "pt": "justificativa, razões",
    },
    "rejected": {
        "en": "rejected, rejected options, rejected solutions, rejected alternatives, alternatives rejected, "
        "alternatives considered, alternative considered, considered alternatives, alternatives, alternative",
        "zh": "被否决的方案, 已否决, 替代方案",
        "ja": "代替案, 却下した案, 検討した代替案",
        "de": "alternativen, verworfene alternativen, betrachtete alternativen",
        "fr": "alternatives envisagées, alternatives rejetées",
        "es": "alternativas, alternativas consideradas, alternativas descartadas",
        "pt": "alternativas rejeitadas",
    },
    "consequences": {
        "en": "consequences, implications, trade offs, tradeoffs, impact",
        "zh": "后果, 影响",
        "ja": "結果, 影響",
        "de": "konsequenzen, folgen, auswirkungen",
        "fr": "conséquences",
        "es": "consecuencias",
        "pt": "consequências",
    },
    "dissent": {"en": "dissent", "zh": "异议", "ja": "反対意見"},
}

# The keys of terms.LABELS.
TERMS = {
    "applies_to": {
        "en": "applies to, appliesto, apply to, applyto, governs, globs, affected files, affected paths, "
        "files, paths, scope",
        "zh": "适用范围, 适用于, 范围",
        "ja": "適用範囲",
        "de": "gilt für",
        "fr": "s'applique à",
        "es": "se aplica a",
    },
    "forbids": {"en": "forbids, forbid, forbidden text"},
    "revisit": {
        "en": "revisit, revisit when, revisit if, revisit on, revisit by, revisit after, revisit date, review by, "
        "review date, next review",
        "zh": "复审",
    },
    "decided_by": {
        "en": "decided by, deciders, decider, decision makers, decision maker, accepted by, approved by",
        "zh": "决策者, 决策人",
        "ja": "決定者",
        "de": "entscheider",
        "fr": "décideurs",
        "es": "decisores",
    },
    "proposed_by": {"en": "proposed by, proposer", "zh": "提议人"},
    "question": {"en": "question, settles"},
    "evidence": {"en": "evidence"},
}
LOOSE_TERMS = ("files", "paths", "scope", "范围", "question")  # Below a record's head, these are ordinary words.

GRAMMAR = {
    # Words that may come before a status and leave it as it is.
    "filler": {
        "en": "this, it, adr, decision, record, document, is, was, has, been, now, later, then, since, and, but, also, "
        "currently, fully, formally, mostly, largely, status, update, note, retroactively, retrospectively, "
        "conditionally",
        "zh": "已经, 已, 本决策, 现",
        "de": "diese, entscheidung, wurde, ist, später, und, inzwischen, mittlerweile",
        "fr": "cette, est, a été, puis, et",
        "es": "esta, fue, ha sido, luego, y",
        "pt": "decisão, foi, depois, e",
    },
    # Words that lead from a status to its successor, its author or its date.
    "by": {
        "en": "by, with, in favor of, in favour of, see",
        "de": "durch, von, siehe",
        "fr": "par, voir",
        "es": "por, ver",
        "pt": "pelo, pela",
    },
    "when": {"en": "on, in, at, as of, since", "zh": "于", "de": "am, seit", "fr": "le, en, depuis", "es": "el, desde"},
    "update": {
        "en": "update, updated, edit, addendum, postscript",
        "zh": "更新",
        "ja": "追記",
        "de": "nachtrag",
        "fr": "mise à jour",
        "es": "actualización",
        "pt": "atualização",
    },
    "in part": {
        "en": "partially, partly, in part, part, parts, portion, portions, section, sections",
        "zh": "部分",
        "ja": "一部",
        "de": "teilweise",
        "fr": "partiellement, en partie",
        "es": "parcialmente, en parte",
        "pt": "em parte",
    },
}

MONTHS = {
    "en": "january february march april may june july august september october november december",
    "de": "januar februar märz april mai juni juli august september oktober november dezember",
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "es": "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "pt": "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
}
DAY_FIRST = ("de", "fr", "es", "pt")  # In these languages 01/02/2026 can only be in February.

# How each language says "superseded by" when a record's status is rewritten.
SUPERSEDED_BY = {
    "en": "superseded by {}",
    "zh": "已被 {} 取代",
    "ja": "{} により置き換え",
    "de": "ersetzt durch {}",
    "fr": "remplacé par {}",
    "es": "reemplazado por {}",
    "pt": "substituído por {}",
}
# Chinese, Japanese and German may put the other record before the verb. These match folded text.
VERB_LAST = {
    "superseded by": r"(?:被|由|durch ).{0,60}?(?:取代|替代|替换|ersetzt|abgelost)"
    r"|§.{0,60}?(?:により|によって|に|で) ?(?:置き換え|置換|差し替え|代替)",
    "supersedes": r"§.{0,60}?を ?(?:置き換え|置換|差し替え)",
}

# A folder or a title has a word for many reasons, so in English only these give a status there.
LONE_STATUSES = (
    "accepted, approved, adopted, implemented, active, final, proposed, draft, drafts, pending, deferred, postponed, "
    "rejected, withdrawn, declined, abandoned, superseded, replaced, deprecated, obsolete, retired, in review, "
    "under review, on hold, cancelled, canceled, reverted, wip"
)
