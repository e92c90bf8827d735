import pytest

from okl.base.errors import Invalid
from okl.engine.exchange.decoding import text_of


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "rule", ["Don’t log “ids”", "Größe in € prüfen", "Não use ações", "`a<=>b||{c}` – ±½"]
)
def test_unicode_and_western_text_is_read(rule, encoding):
    text = f"Rule,Paths\n{rule},src/\nKeep functions short and give them plain names,lib/\n"
    assert text_of("a.csv", text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("rule", "encoding"),
    [
        ("Закрывайте каждый курсор", "cp1251"),
        ("请关闭每一个游标", "gb18030"),
        ("カーソルを必ず閉じる", "cp932"),
        ("Κλείνετε κάθε αρχείο", "cp1253"),
    ],
)
def test_text_in_another_code_page_is_refused(rule, encoding):
    with pytest.raises(Invalid, match="Save it as UTF-8"):
        text_of("a.csv", f"Rule\n{rule}\n".encode(encoding))
