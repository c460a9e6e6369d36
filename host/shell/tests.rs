use super::{Joint, read};

fn programs(line: &str) -> Vec<String> {
    read(line).iter().map(|command| command.program().to_owned()).collect()
}

#[test]
fn a_command_has_its_variables_folder_redirections_and_pipes() {
    let commands = read("export CI=1; cd web && cd app && TZ='a b' npm test 2>&1 | tail -5 > \"out 1.txt\"");
    let [.., test, tail] = &commands[..] else { panic!("{commands:?}") };
    assert_eq!(test.variables, [("CI".into(), "1".into()), ("TZ".into(), "a b".into())]);
    assert_eq!((test.typed.as_str(), test.folder.as_str()), ("npm test", "web/app"));
    assert_eq!((test.before, test.after, tail.after), (Joint::And, Joint::Pipe, Joint::Edge));
    assert_eq!((test.writes.len(), &tail.writes[..]), (0, &["out 1.txt".to_owned()][..]));
    assert_eq!(read("(cd web && make); ls")[2].folder, "");
}

#[test]
fn only_what_would_run_is_a_command() {
    assert_eq!(programs("echo 'a; rm b' \"$(date) | c\" # && d"), ["date", "echo"]);
    assert_eq!(programs("cat <<EOF\nrm -rf x\nEOF\nfor f in a b; do sudo /bin/mv $f x; done"), ["cat", "mv"]);
    assert_eq!(programs("env A=b timeout 60 'C:\\bin\\go.exe' vet"), ["go"]);
    assert_eq!(programs("nix develop -c sh -c 'git add . && make'"), ["nix", "git", "make"]);
    assert_eq!(programs("cat > notes.md <<'EOF'\ncut sh"), ["cat"]);
}

#[test]
fn a_here_document_is_the_text_of_its_argument() {
    let commit = read("git -C app commit -m \"$(cat <<'EOF'\nDon't retry\n\nIt loops.\nEOF\n)\"").remove(0);
    assert!(commit.is_any(&["git commit"]) && commit.has("-m"));
    assert_eq!(commit.arguments()[2], "Don't retry\n\nIt loops.");
}

#[test]
fn any_text_is_read_without_a_fault() {
    let pieces =
        "a|語| | |\n|'|\"|\\|$(|)|(|{ |}|${|`|<<|E|;|&&|>|if |then |fi|$((|[[ |]]|#|=|''|$[|~|99999999999999999999"
            .split('|');
    let (pieces, mut random) = (pieces.collect::<Vec<_>>(), fastrand::Rng::with_seed(1));
    for _ in 0..5000 {
        let line: String = (0..random.usize(..14)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        assert!(read(&line).len() <= line.len() + 1, "{line:?}");
    }
    for opening in ["$(", "( ", "\"$(a ", "${a:-", "if a; then ", "$((", "[[ ! ", "! "] {
        assert_eq!(read(&opening.repeat(2000)).len(), 1, "{opening}");
    }
}
