use super::*;

fn parse(text: &str) -> Result<Profile, String> {
    Profile::parse(&[Source::new("robot.yaml", text)], &IndexMap::new())
        .map_err(|error| error.to_string())
}

const REAL: &str = "
target: {attach: true, stop: {topic: /cmd_vel}}
inputs: [{topic: /cmd_vel, fields: {linear.x: {min: -1, max: 1}}}]
";

#[test]
fn a_profile_needs_only_a_target() {
    let profile = parse("target: {command: ros2 run lab 'my node'}").unwrap();
    assert_eq!(profile.target.command.unwrap().words, ["ros2", "run", "lab", "my node"]);
    assert!(profile.inputs.is_none());
}

#[test]
fn an_empty_file_is_refused() {
    assert_eq!(
        load(&[("a.yaml", "\u{feff}\r\n")]).unwrap_err().rsplit('/').next(),
        Some("a.yaml: is empty")
    );
}

#[test]
fn the_shipped_profiles_are_valid() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/config")).unwrap();
    let profiles = files.map(|file| file.unwrap().path());
    let profiles = profiles.filter(|path| path.extension().is_some_and(|end| end == "yaml"));
    let read = |path: PathBuf| Profile::parse(&Source::load(&path).unwrap(), &IndexMap::new());
    assert!(profiles.map(read).collect::<Result<Vec<_>, _>>().unwrap().len() > 2);
}

#[test]
fn an_error_points_at_its_file_line_and_column_and_names_the_nearest() {
    let start = "target:\n  command: robot\nsignals: {vitesse: /odom.x} # déjà\n";
    for (rest, place, hint) in [
        ("prelude: {servce: /arm}", "4:11", "did you mean `service`?"),
        ("rulez: {}", "4:1", "did you mean `rules`?"),
        ("define:\n  a: 1 + vitese", "5:10", "did you mean `vitesse`?"),
        ("rules: {a: 'always  sped < 1'}", "4:21", "sped"),
        ("rules:\n  a: >\n    always 1 < 2\n    and 2 < sped", "7:13", "sped"),
        (
            "inputs:\n- topic: /a\n- topic: /b\n  fields:\n    a: {}\n    a.x: {min: 2, max: 1}",
            "9:5",
            "not above",
        ),
        ("background: {service: /a}", "4:1", "only topics"),
        ("rules:\u{a0}{}\n", "4:1", "line 4 has a no-break space"),
        ("timing: {steps: 0}", "4:10", "from 1 to"),
    ] {
        for text in
            [format!("{start}{rest}"), format!("\u{feff}{start}{rest}").replace('\n', "\r\n")]
        {
            let error = parse(&text).unwrap_err();
            assert!(
                error.starts_with(&format!("robot.yaml:{place}: ")) && error.contains(hint),
                "{error}"
            );
        }
    }
}

#[test]
fn a_profile_as_people_write_it_reads_the_same() {
    let text = "\u{feff}# Le robot d'été\r\ntarget:\r\n  command: robot # à vérifier\r\n  stop:\r\ninputs:\r\n\
        - topic: cmd_vel\r\n  fields: {x: {min: 1e-3, max: .inf}}\r\n  seeds:\r\ntiming: {watch: 500ms}\r\n\
        define: {limit: 0.5}\r\nrules:\r\nprelude:\r\nexclude:\r\n";
    let profile = parse(text).unwrap();
    let input = &profile.inputs.as_ref().unwrap()[0];
    let field = input.fields.as_ref().unwrap()["x"].as_ref().unwrap();
    assert_eq!((field.min, field.max), (Some(0.001), Some(f64::INFINITY)));
    assert_eq!(input.destination().unwrap().1, "/cmd_vel");
    assert_eq!(profile.timing().watch.unwrap().0, 500 * MILLISECOND_NS);
}

fn load(files: &[(&str, &str)]) -> Result<Profile, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("shared")).unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let sources = Source::load(&folder.path().join(files[0].0));
    sources.and_then(|sources| Profile::parse_rules(&sources)).map_err(|error| error.to_string())
}

#[test]
fn included_rules_use_the_profiles_signals_and_its_own_values_win() {
    let profile = load(&[
        (
            "a.yaml",
            "include: [shared/b.yaml, shared/c.yaml]\nsignals: {speed: /odom.x}\ndefine: {limit: 2, half: limit / 2}",
        ),
        (
            "shared/b.yaml",
            "include: [c.yaml]\ndefine: {twice: 2 * limit}\nrules: {slow: always speed < twice}",
        ),
        ("shared/c.yaml", "include: [b.yaml]\ndefine: {limit: 1}"),
    ]);
    let profile = profile.unwrap();
    assert_eq!((profile.define["limit"].as_str(), profile.rules.len()), ("2", 1));
}

#[test]
fn a_variant_replaces_and_takes_away_what_it_includes_at_any_depth() {
    let base = "target: {command: slow, startup: 9s}\nexclude: [/a]\nsignals: {x: /a.x}\n\
        rules: {low: always x < 1, high: always x > 0}\ndefine: {k: 1.50}";
    let variant = "include: [c.yaml]\ntarget: {command: fast}\nexclude: [/b]\nrules: {low: null}";
    let profile =
        load(&[("a.yaml", "include: [b.yaml]"), ("b.yaml", variant), ("c.yaml", base)]).unwrap();
    assert_eq!(
        (profile.target.label(), profile.target.startup.is_some()),
        ("fast".to_owned(), true)
    );
    assert_eq!(
        (&profile.exclude[..], Vec::from_iter(profile.rules.keys())),
        (&["/b".to_owned()][..], vec![&"high".to_owned()])
    );
    assert!(profile.source_of("target.startup").unwrap().name.ends_with("c.yaml"));
}

#[test]
fn an_error_in_or_about_an_included_file_says_where() {
    let main = ("a.yaml", "include:\n- b.yaml\n- c.yaml");
    let error = |b, c| load(&[main, ("b.yaml", b), ("c.yaml", c)]).unwrap_err();
    assert!(error("{}", "rules: {r: always sped < 1}").contains("c.yaml:1:19: rules.r"));
    assert!(error("define: {k: 1}", "define: {k: 2}").contains("c.yaml:1:10: define.k: another"));
    assert!(error("target: {comand: x}", "{}").contains("b.yaml:1:10: unknown key `comand`"));
    assert!(
        error("{}", "target: {rests_when: sped < 1}").contains("c.yaml:1:22: target.rests_when")
    );
    assert!(error("rules: {r: null}", "{}").contains("b.yaml:1:"));
    assert!(
        load(&[main, ("b.yaml", "{}")]).unwrap_err().contains("a.yaml:3:3: include.1: cannot read")
    );
}

#[test]
fn only_shell_syntax_gets_a_shell() {
    for (line, shell) in [("a -p b:=1", false), ("MODEL=burger a", true), ("a && b", true)] {
        let profile = parse(&format!("target:\n  command: {line}")).unwrap();
        assert_eq!(profile.target.command.unwrap().shell, shell, "{line}");
    }
}

#[test]
fn an_argument_stays_one_word_and_runs_nothing() {
    let text = "arguments: {mode: slow}\ntarget:\n  command: robot --mode ${mode}";
    let words = |value: &str| {
        let overrides = IndexMap::from([("mode".to_owned(), value.to_owned())]);
        Profile::parse(&[Source::new("robot.yaml", text)], &overrides)
            .unwrap()
            .target
            .command
            .unwrap()
            .words
    };
    assert_eq!(parse(text).unwrap().target.command.unwrap().words, ["robot", "--mode", "slow"]);
    assert_eq!(words("a b"), ["robot", "--mode", "a b"]);
    assert_eq!(words("a; b"), ["robot --mode 'a; b'"]);
}

#[test]
fn a_real_robot_needs_bounds_a_stop_command_and_normal_speed() {
    parse(REAL).unwrap();
    for (from, to, cause) in [
        (", stop: {topic: /cmd_vel}", "", "target.stop"),
        (", max: 1", "", "finite `min` and `max`"),
        ("max: 1", "max: .inf", "finite `min` and `max`"),
        (", fields: {linear.x: {min: -1, max: 1}}", "", "needs `fields`"),
        ("inputs:", "#", "inputs listed"),
        ("attach: true", "attach: true, clock: {advance: /a, tick: 1ms}", "normal speed"),
    ] {
        let error = parse(&REAL.replace(from, to)).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn bounds_in_the_wrong_order_are_refused() {
    assert!(parse(&REAL.replace("min: -1", "min: 2")).unwrap_err().contains("not above"));
}

#[test]
fn a_wrong_twin_fence_or_fault_is_refused_with_its_cause() {
    let twin = "target: {command: sim}\nsignals: {speed: /odom.x}\nrules: {slow: always speed < 1}";
    for (rest, cause) in [
        ("twins: {sim: {profile: gone.yaml}}", "cannot read gone.yaml"),
        ("twins: {sim: {profile: real.yaml}}", "make that the `target`"),
        ("twins: {a-b: {profile: sim.yaml}}", "a twin's name is"),
        ("twins: {sim: {profile: sim.yaml, veto: [slwo]}}", "did you mean `slow`?"),
        ("twins: {sim: {profile: sim.yaml}}\ncompare: {sped: }", "did you mean `speed`?"),
        ("twins: {sim: {profile: sim.yaml}}\ncompare: {heat: }", "no twin's profile has"),
        ("twins: {sim: {profile: sim.yaml}}\ncompare: {speed: {within: -1}}", "from 0 up"),
    ] {
        let own = format!(
            "target: {{command: base}}\nsignals: {{speed: /odom.x, heat: /motor.x}}\n{rest}"
        );
        let error = load(&[("a.yaml", &own), ("sim.yaml", twin), ("real.yaml", REAL)]).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    let refusal = |rest: &str| parse(&format!("target: {{command: base}}\n{rest}")).unwrap_err();
    assert!(refusal("inputs: [{fault: /imu*}]").contains("a name in full"));
    assert!(refusal("prelude: {node: /base, effect: kill}").contains("belongs under `inputs`"));
    assert!(
        parse("target: {command: base, fence: 1 < 2}")
            .unwrap_err()
            .contains("only for real robots")
    );
    assert!(
        parse(&REAL.replace("[{topic", "[{fault"))
            .unwrap_err()
            .contains("only for simulated robots")
    );
}
