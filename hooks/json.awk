# Reads JSON files in any awk. It calls found(path, text) for each string and, with no text, each
# list; and finished(is_valid) after each file. A path is keys and indexes with a tab before
# each, as in "\thooks\tStop\t0".

BEGIN { RS = "\"" }  # so records are in turn outside and inside a string

FNR == 1 {
    if (NR > 1) end_file()
    sub(/^\357\273\277/, "")  # a byte order mark
    depth = inside = broken = 0
    last = ","
}

inside {
    text = text $0
    if (match($0, /\\+$/) && RLENGTH % 2) {
        text = text "\""
        next
    }
    if (last !~ /[[{,:]/) broken = 1
    if (opener[depth] == "{" && last != ":") key[depth] = unescaped(text)
    else found(path_here(), unescaped(text))
    last = "\""
    inside = 0
    next
}

{
    gsub(/[ \t\r\n]+/, "")
    gsub(/true|false|null|-?[0-9][-+.0-9eE]*/, "0")
    for (at = 1; at <= length($0); at++) punctuation(substr($0, at, 1))
    inside = 1
    text = ""
}

END { if (NR) end_file() }

function punctuation(mark,    follows_value) {
    follows_value = last !~ /[[{,:]/
    if (mark == "{" || mark == "[") {
        if (follows_value) broken = 1
        if (mark == "[") found(path_here(), "")
        opener[++depth] = mark
        key[depth] = 0
    } else if (mark == "}" || mark == "]") {
        if (last == "," || last == ":" || opener[depth] != (mark == "}" ? "{" : "[")) broken = 1
        depth--
    } else if (mark == "," || mark == ":") {
        if (!follows_value) broken = 1
        if (opener[depth] == "[") key[depth]++
    } else if (mark != "0" || follows_value) broken = 1
    last = mark
}

function end_file() { finished(!broken && depth == 0) }

function path_here(    level, path) {
    for (level = 1; level <= depth; level++) path = path "\t" key[level]
    return path
}

# Only \", \\ and \/ are resolved. The client writes other characters as they are.
function unescaped(raw,    plain) {
    while (match(raw, /\\["\\\/]/)) {
        plain = plain substr(raw, 1, RSTART - 1) substr(raw, RSTART + 1, 1)
        raw = substr(raw, RSTART + 2)
    }
    return plain raw
}
