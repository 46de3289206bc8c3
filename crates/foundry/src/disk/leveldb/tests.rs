//! Files from the real library are read in `e2e/`. These check the edges of the formats.

use proptest::prelude::*;

use super::*;

fn framed(records: &[Vec<u8>]) -> Vec<u8> {
    let mut file = Vec::new();
    for record in records {
        let (mut rest, mut is_first) = (&record[..], true);
        while is_first || !rest.is_empty() {
            if 32768 - file.len() % 32768 < 7 {
                file.resize(file.len().next_multiple_of(32768), 0);
            }
            let piece = rest.split_off(..rest.len().min(32768 - file.len() % 32768 - 7)).unwrap();
            let kind = [[3, 4], [2, 1]][usize::from(std::mem::take(&mut is_first))][usize::from(rest.is_empty())];
            let checked = [&[kind], piece].concat();
            file.extend(
                [&checksum(&checked).to_le_bytes()[..], &(piece.len() as u16).to_le_bytes(), &checked].concat(),
            );
        }
    }
    file
}

fn unframed(file: &[u8]) -> Option<Vec<Vec<u8>>> {
    let mut found = Vec::new();
    log::records(file, |record| found.push_mut(record).first().map(drop)).map(|()| found)
}

fn any_records() -> impl Strategy<Value = Vec<Vec<u8>>> {
    let record =
        (prop_oneof![1..40usize, 32_740..32_770usize], 5..=255u8).prop_map(|(length, byte)| vec![byte; length]);
    prop::collection::vec(record, 1..5)
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_log_that_is_cut_anywhere_gives_its_whole_records(records in any_records(), cut: prop::sample::Index) {
        let file = framed(&records);
        prop_assert_eq!(&unframed(&file).unwrap(), &records);
        let cut = cut.index(file.len());
        let whole = (0..records.len()).take_while(|count| framed(&records[..=*count]).len() <= cut).count();
        prop_assert_eq!(&unframed(&file[..cut]).unwrap(), &records[..whole]);
    }

    #[test]
    fn damage_before_the_last_record_never_passes(mut records in any_records(), at in 0..12usize, flip in 1..=255u8) {
        records.insert(0, vec![9; 5]);
        let mut file = framed(&records);
        file[at] ^= flip;
        prop_assert_eq!(unframed(&file), None);
    }

    #[test]
    fn noise_is_no_table_and_no_batch_reaches_outside_itself(mut noise in prop::collection::vec(0..4u8, 40..90)) {
        let mut records = Records::default();
        if log::apply(noise.clone(), &mut records).is_some() {
            prop_assert!(records.keys_under("").into_iter().all(|key| records.get(key).is_some()));
        }
        noise.extend(0xdb47_7524_8b80_fb57_u64.to_le_bytes());
        prop_assert!(table::read(&noise, &mut records).is_none());
    }
}
