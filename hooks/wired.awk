# With json.awk: prints each program by which the client's own files start cms for $WANTED, an
# event or `mcp`. It knows the commands that cms/service/installing/hook_entries.py knows.

BEGIN {
    wanted = ENVIRON["WANTED"]
    root = forward(ENVIRON["ROOT"])
}

function found(path, text,    part, parts) {
    if (wanted == "mcp") return found_for_server(path, text)
    if (path !~ /^\thooks\t/) return
    parts = split(substr(path, 2), part, "\t")
    # A command outside a `hooks` list under these events makes the client ignore the file.
    if (parts == 4 && part[4] == "command" && part[2] ~ /^(PreToolUse|PermissionRequest)$/) void = 1
    if (part[2] != wanted || part[4] != "hooks") return
    if (part[6] == "command") commands[part[3], part[5]] = text
    if (part[6] == "args") arguments[part[3], part[5]] = arguments[part[3], part[5]] " " text
}

function found_for_server(path, text,    part) {
    if (path == "\tmcpServers\tcms\tcommand") user_server = text
    if (path !~ /^\tprojects\t/) return
    split(substr(path, 2), part, "\t")
    if (forward(part[2]) != root) return
    if (part[3] == "mcpServers" && part[4] == "cms" && part[5] == "command") local_server = text
    if (part[3] == "disabledMcpServers" && text == "cms") void = 1
}

function finished(is_valid,    entry, program) {
    if (is_valid && !void) {
        program = forward(local_server != "" ? local_server : user_server)
        if (program ~ /(^|\/)cms(\.exe)?$/) print program  # other servers go by that name too
        for (entry in commands) {
            program = forward(commands[entry])
            if (entry in arguments) program = "'" program "'" arguments[entry]  # no shell reads it
            if ((program = program_in(program)) != "") print expanded(program)
        }
    }
    void = 0
    split("", commands)
    split("", arguments)
}

# The word that runs cms: `cms-hook`, `cms hook`, or the Python before `-m cms.hook`.
function program_in(command,    word, count, n, name, inner) {
    count = split_words(command, word)
    for (n = 1; n <= count; n++) {
        name = tolower(word[n])
        sub(/^.*\//, "", name)
        sub(/\.exe$/, "", name)
        if (word[n - 1] ~ /^-l?c$/) {
            if ((inner = program_in(word[n])) != "") return inner
        } else if (word[n - 1] ~ /[<>]$/ || word[n] ~ /^[A-Za-z0-9_]+=/) continue
        else if (name == "cms-hook" || (name == "cms" && word[n + 1] == "hook")) return word[n]
        else if (word[n + 1] == "-m" && word[n + 2] ~ /^cms\.hook(\.main)?$/) return word[n]
    }
    return ""
}

function split_words(command, word,    count, n, letter, quote) {
    count = 1
    for (n = 1; n <= length(command); n++) {
        letter = substr(command, n, 1)
        if (letter == quote) quote = ""
        else if (quote != "") word[count] = word[count] letter
        else if (letter == "'" || letter == "\"") quote = letter
        else if (letter == "\\") word[count] = word[count] substr(command, ++n, 1)
        else if (index(" ;&|()<>", letter)) {
            if (word[count] != "") count++
            if (letter != " ") word[count++] = letter
        } else word[count] = word[count] letter
    }
    return count
}

function expanded(word,    name) {
    sub(/^~\//, "$HOME/", word)
    if (!match(word, /^\$[{]?[A-Za-z0-9_]+[}]?/)) return word
    name = substr(word, 1, RLENGTH)
    word = substr(word, RLENGTH + 1)
    gsub(/[${}]/, "", name)
    return ENVIRON[name] word
}

function forward(text) {
    if (text ~ /[A-Za-z]:\\/) gsub(/\\/, "/", text)
    return text
}
