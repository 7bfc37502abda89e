# Writes a tool's bash and zsh completions from its --help, which prints the option tables.
# usage: awk -v tool=NAME -v bash=FILE -v zsh=FILE -f completions.awk, with the tool on PATH.

BEGIN {
	read_help("")
	for (v = 1; v <= verb_count; v++)
		read_help(verbs[v])
	write_bash()
	write_zsh()
}

function read_help(verb,    command, line, word, found) {
	command = tool " " verb " --help"
	while ((command | getline line) > 0) {
		split(line, word, " ")
		if (line ~ /^  (-., |    )--/) {
			add_option(verb, line)
			found = 1
		} else if (verb == "" && line ~ /^  [a-z]/) {
			add_verb(word[1])
		}
	}
	close(command)
	if (!found) {
		print command " lists no options" >"/dev/stderr"
		exit 1
	}
}

function add_verb(verb) {
	verbs[++verb_count] = verb
	verb_list = verb_list (verb_list ? " " : "") verb
}

# An option's help starts in a fixed column.
function add_option(verb, line,    letter, form, help, values, spec) {
	letter = line ~ /^  -/ ? substr(line, 3, 2) : ""
	split(substr(line, 7, 22), form, " ")
	help = substr(line, 29)
	values = choices(help)
	names[verb] = names[verb] " " form[1]
	if (form[2] != "" && form[2] != "FILE")
		cases[verb] = cases[verb] "\t\t" (letter ? letter "|" : "") form[1] ") words='" values "' ;;\n"

	gsub(/[][]/, "\\\\&", help)
	gsub(/'/, "'\"'\"'", help)
	spec = "[" help "]"
	if (form[2] != "")
		spec = spec ":" form[2] ":" (form[2] == "FILE" ? "_files" : values ? "(" values ")" : " ")
	if (letter)
		specs[verb] = specs[verb] " \\\n\t\t'*" letter (form[2] != "" ? "+" : "") spec "'"
	specs[verb] = specs[verb] " \\\n\t\t'*" form[1] (form[2] != "" ? "=" : "") spec "'"
}

# The values of an option whose help is, or ends after a colon in, a list like "a, b or c".
function choices(help) {
	sub(/^.*: /, "", help)
	sub(/, or in [a-z]+ /, ", ", help)
	if (help !~ /^[a-z0-9]+(, [a-z0-9]+)+( or [a-z0-9]+)?$/)
		return ""
	gsub(/,| or/, "", help)
	return help
}

# For `case`: the verbs come first, and last the tool itself, which is number 0.
function label(v) {
	return v ? verbs[v] : "*"
}

# An empty reply leaves the word to bash, which completes file names.
function write_bash(    i, v) {
	printf "_%s() {\n\tlocal words word=$2 option=$3\n", tool >bash
	printf "\t[[ $word == = ]] && word=\n\t[[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}\n" >bash
	printf "\tcase ${COMP_WORDS[1]} in\n" >bash
	for (i = 1; i <= verb_count + 1; i++) {
		v = i % (verb_count + 1)
		printf "\t%s)\n\t\tcase $option in\n%s", label(v), cases[verbs[v]] >bash
		printf "\t\t*) [[ $word == -* ]] && words='%s' ;;\n\t\tesac\n\t\t;;\n", names[verbs[v]] >bash
	}
	printf "\tesac\n" >bash
	if (verb_count)
		printf "\t[[ $COMP_CWORD == 1 && $word != -* ]] && words='%s'\n", verb_list >bash
	printf "\tCOMPREPLY=($(compgen -W \"${words-}\" -- \"$word\"))\n}\ncomplete -o default -F _%s %s\n", tool, tool >bash
}

function write_zsh(    i, v, operands) {
	printf "#compdef %s\ncase $((CURRENT > 2)):$words[2] in\n", tool >zsh
	for (i = 1; i <= verb_count + 1; i++) {
		v = i % (verb_count + 1)
		operands = v ? "'1:verb:' '*:file:_files'" : verb_count ? "'1:verb:(" verb_list ")'" : "'*:file:_files'"
		printf "%s%s)\n\t_arguments -s -S %s%s\n\t;;\n", v ? "1:" : "", label(v), operands, specs[verbs[v]] >zsh
	}
	printf "esac\n" >zsh
}
