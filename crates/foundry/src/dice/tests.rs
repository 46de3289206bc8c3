use std::collections::BTreeMap;

use gamewarden_op::{Json, Result};
use proptest::prelude::*;

use super::Roll;

fn roll(formula: &str, seed: u64) -> Result<Roll> {
    let data = |path: &str| {
        [("prof", "3"), ("low", "-1"), ("a-b", "2d1")].iter().find(|it| it.0 == path).map(|it| it.1.into())
    };
    super::roll(formula, &data, &mut fastrand::Rng::with_seed(seed))
}

fn numbers(list: &[Json<'_>]) -> Vec<i64> {
    list.iter().map(|it| it.as_number().unwrap() as i64).collect()
}

#[test]
fn one_faced_dice_give_known_totals() {
    for (formula, total) in [
        (" 2 D 1 + 3 * 2 ", 8.0),
        ("-d1 - -2", 1.0),
        ("7 / 2 + 7 % 4 * -(1 + 1)", -2.5),
        ("FLOOR(7/2) + round(-2.5) + max(1, 4d1, 2)", 5.0),
        ("(1d1 + 2)d(3 - 2)[Fire + @x]", 3.0),
        ("{3d1, 5, 1}kh2", 8.0),
        ("{3d1, 5, 1}cs>=3", 2.0),
        ("@PROF-1 + @low + @a-b + (@prof)d1", 6.0),
        ("3d1min4 + 2d1xo + 2d1x3=1 + 0d6", 21.0),
        ("3d1cs>1df + 3d1sf + 3d1ms<10 + 3d1odd + 3d1even", 4.0),
    ] {
        assert_eq!(roll(formula, 0).unwrap().total, total, "{formula}");
    }
}

#[test]
fn a_refusal_names_its_position() {
    for (formula, position, why) in [
        ("", 1, "it ends"),
        ("1d20 + é + 1", 8, "not understood"),
        ("1d20 + 5 3", 10, "follows a number"),
        ("2d6 d4", 5, "drop every die"),
        ("1d1x", 4, "never end"),
        ("1d6rr<7", 4, "never end"),
        ("1d6 / (2 - 2)", 7, "by zero"),
        ("1d6 % 0", 7, "by zero"),
        ("5d10cs", 5, "needs a number"),
        ("4dfx", 4, "Fate"),
        ("1001d6", 1, "number of dice"),
        ("600d6 + 600d6", 9, "over 1000"),
        ("1d0", 3, "faces"),
        ("2d6[fire", 4, "not closed"),
        ("1 + @nope", 5, "no value"),
        ("alert(1)", 1, "no function"),
        ("pow(10, 99)", 1, "too large"),
        (&"(".repeat(2000), 34, "nested"),
    ] {
        let message = roll(formula, 0).err().unwrap().message;
        assert!(message.contains(&format!("position {position} ")) && message.contains(why), "{formula}: {message}");
    }
}

#[test]
fn a_roll_is_stored_in_foundrys_form() {
    let Roll { stored, total, .. } = roll("2d20KH+5[Bless]", 1).unwrap();
    assert_eq!((&stored["formula"], stored["total"].as_f64()), (&"2d20kh + 5[Bless]".into(), Some(total)));
    let [die, operator, number] = &stored["terms"].as_array().unwrap()[..] else { panic!("{stored}") };
    assert_eq!(
        [&die["class"], &die["modifiers"][0], &operator["operator"], &number["options"]["flavor"]],
        ["Die", "kh", "+", "Bless"]
    );
    assert_eq!(
        die["results"].as_array().unwrap().iter().filter(|it| it["discarded"] == true && it["active"] == false).count(),
        1
    );
}

/// Each formula's totals against those of every way that its plain dice can fall.
#[test]
fn distributions_pass_a_chi_squared_test() {
    const ROLLS: u64 = 20_000;
    type Total = fn(&[i64]) -> i64;
    let cases: [(&str, u32, i64, Total); 8] = [
        ("1d20", 1, 20, |dice| dice[0]),
        ("2d20kh", 2, 20, |dice| dice[0].max(dice[1])),
        ("4d6dl", 4, 6, |dice| dice.iter().sum::<i64>() - dice.iter().min().unwrap()),
        ("1d6r<3", 2, 6, |dice| if dice[0] < 3 { dice[1] } else { dice[0] }),
        ("1d6rr<3", 1, 4, |dice| dice[0] + 2),
        ("1d6xo", 2, 6, |dice| if dice[0] == 6 { 6 + dice[1] } else { dice[0] }),
        ("4df", 4, 3, |dice| dice.iter().sum::<i64>() - 8),
        ("3dcc0 + 1d2", 4, 2, |dice| dice.iter().sum::<i64>() - 3),
    ];
    for (formula, count, faces, total) in cases {
        let (ways, mut tally) = (faces.pow(count), BTreeMap::<i64, (f64, f64)>::new());
        for way in 0..ways {
            let dice: Vec<_> = (0..count).map(|die| way / faces.pow(die) % faces + 1).collect();
            tally.entry(total(&dice)).or_default().0 += ROLLS as f64 / ways as f64;
        }
        let random = &mut fastrand::Rng::with_seed(7);
        for _ in 0..ROLLS {
            tally.get_mut(&(super::roll(formula, &|_| None, random).unwrap().total as i64)).expect(formula).1 += 1.0;
        }
        let statistic: f64 = tally.values().map(|(expected, seen)| (seen - expected).powi(2) / expected).sum();
        // Wilson and Hilferty's approximation of the 99.9th percentile.
        let freedom = tally.len() as f64 - 1.0;
        let spread = 2.0 / (9.0 * freedom);
        assert!(statistic < freedom * (1.0 - spread + 3.09 * spread.sqrt()).powi(3), "{formula}: {statistic}");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn totals_agree_with_their_dice(count in 3..9usize, faces in 4..13i64, kind in 0..6, bonus in -5..6i64, seed: u64) {
        let modifier = ["", "kh2", "dh", "min3max4", "cs>=3", "x"][kind as usize];
        let Roll { total, dice, .. } = roll(&format!("{count}d{faces}{modifier} * 2 + {bonus}"), seed).unwrap();
        let mut rolls = numbers(&dice[0].rolls);
        rolls.sort_unstable();
        let exploded = rolls.iter().filter(|it| **it == faces && modifier == "x").count();
        prop_assert!(rolls.len() == count + exploded && rolls.iter().all(|it| (1..=faces).contains(it)));
        let expected: i64 = match modifier {
            "kh2" => rolls.iter().rev().take(2).sum(),
            "dh" => rolls.iter().rev().skip(1).sum(),
            "min3max4" => rolls.iter().map(|it| it.clamp(&3, &4)).sum(),
            "cs>=3" => rolls.iter().filter(|it| **it >= 3).count() as i64,
            _ => rolls.iter().sum(),
        };
        prop_assert_eq!(total as i64, expected * 2 + bonus);
        prop_assert_eq!(numbers(dice[0].counted.as_ref().unwrap_or(&dice[0].rolls)).iter().sum::<i64>(), expected);
    }

    #[test]
    fn anything_is_refused_or_rolls_the_same_as_its_echo(
        formula in "([1-4]?d[2-6fc]|[-+*/] ?[1-3]|[-+*/%(){},é@. ]|k|x|r<2|cs>1|\\[a\\]|max\\(|@prof){1,6}",
        seed: u64,
    ) {
        match roll(&formula, seed) {
            Ok(rolled) => prop_assert_eq!(roll(&rolled.formula, seed).unwrap().total, rolled.total),
            Err(error) => prop_assert!(error.message.starts_with("At position") && error.hint.is_some()),
        }
    }
}
