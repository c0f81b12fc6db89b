//! Windows-1252, as SQL Server converts text to it.

/// What the bytes 128 to 159 stand for. All others are their own code points.
const HIGH: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

/// Pairs: a character that the code page lacks, then the one that Windows takes for it.
const BEST_FIT: &str = "\
    ĀAāaĂAăaĄAąaĆCćcĈCĉcĊCċcČCčcĎDďdĐÐđdĒEēeĔEĕeĖEėeĘEęeĚEěeĜGĝgĞGğgĠGġgĢGģgĤHĥhĦHħhĨIĩiĪIīi\
    ĬIĭiĮIįiİIıiĴJĵjĶKķkĹLĺlĻLļlĽLľlŁLłlŃNńnŅNņnŇNňnŌOōoŎOŏoŐOőoŔRŕrŖRŗrŘRřrŚSśsŜSŝsŞSşsŢTţt\
    ŤTťtŦTŧtŨUũuŪUūuŬUŭuŮUůuŰUűuŲUųuŴWŵwŶYŷyŹZźzŻZżzƀbƉÐƑƒƗIƚlƟOƠOơoƫtƮTƯUưuƶzǀ|ǃ!ǍAǎaǏIǐiǑO\
    ǒoǓUǔuǕUǖuǗUǘuǙUǚuǛUǜuǞAǟaǤGǥgǦGǧgǨKǩkǪOǫoǬOǭoǰjɡgʹ'ʺ\"ʼ'˄^ˈ'ˉ¯ˊ´ˋ`ˍ_˚°\u{300}`\u{301}´\
    \u{302}^\u{303}~\u{304}¯\u{305}¯\u{308}¨\u{30a}°\u{30e}\"\u{327}¸\u{331}_\u{332}_\
    \u{37e};ΓGΘTΣSΦFΩOαaβßδdεeμµπpσsτtφfһh։:\u{66a}%\u{2000}\u{20}\u{2001}\u{20}\
    \u{2002}\u{20}\u{2003}\u{20}\u{2004}\u{20}\u{2005}\u{20}\u{2006}\u{20}‐-‑-‗=․·′'‵`⁄/⁰°⁴4\
    ⁵5⁶6⁷7⁸8ⁿn₀0₁1₂2₃3₄4₅5₆6₇7₈8₉9₡¢₤£₧PℂCℇEℊgℋHℌHℍHℎhℐIℑIℒLℓlℕN℘PℙPℚQℛRℜRℝRℤZℨZ\u{212a}K\
    \u{212b}ÅℬBℭC℮eℯeℰEℱFℳMℴo∅Ø−-∓±∕/∖\\∗*∘°∙·√v∞8∣|∩n∶:∼~≈˜≡=≤=≥=≪«≫»⋅·⌂¦⌃^⌐¬⌠(⌡)\u{2329}<\
    \u{232a}>─-│¦┌+┐+└+┘+├+┤¦┬-┴-┼+═-║¦╒+╓+╔+╕+╖+╗+╘+╙+╚+╛+╜+╝+╞¦╟¦╠¦╡¦╢¦╣¦╤-╥-╦-╧-╨-╩-╪+╫+\
    ╬+▀¯▄_█¦▌¦▐¦░¦▒¦▓¦■¦☼¤❘|\u{3000}\u{20}〈<〉>《«》»〚[〛]・·";

/// `None` for a character that the code page lacks.
fn byte(letter: char) -> Option<u8> {
    let own = u8::try_from(letter).ok().filter(|byte| !(128..160).contains(byte));
    own.or_else(|| HIGH.chars().zip(128..).find_map(|(it, byte)| (it == letter).then_some(byte)))
}

fn best_fit(letter: char) -> char {
    match letter {
        _ if byte(letter).is_some() => letter,
        // The full-width forms of ASCII.
        '\u{ff01}'..='\u{ff5e}' => char::from((u32::from(letter) - 0xfee0) as u8),
        _ => {
            let mut pairs = BEST_FIT.chars().step_by(2).zip(BEST_FIT.chars().skip(1).step_by(2));
            pairs.find_map(|(lacking, fit)| (lacking == letter).then_some(fit)).unwrap_or('?')
        }
    }
}

/// The text as the code page holds it. Each half of a surrogate pair is converted by itself.
pub fn narrowed(text: &str) -> impl Iterator<Item = char> {
    text.chars().flat_map(|letter| std::iter::repeat_n(best_fit(letter), letter.len_utf16()))
}

pub fn bytes(text: &str) -> impl Iterator<Item = u8> {
    narrowed(text).filter_map(byte)
}
