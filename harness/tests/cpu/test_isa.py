from random import Random

import pytest

from tecpatl.cpu.isa import ENCODINGS, Instruction, decode, encode


@pytest.mark.parametrize(
    ("word", "text"),
    [
        (0xFFF0_0093, "addi x1, x0, -1"),
        (0x4020_81B3, "sub x3, x1, x2"),
        (0x41F0_D193, "srai x3, x1, 31"),
        (0xFE20_AE23, "sw x2, -4(x1)"),
        (0x0080_A183, "lw x3, 8(x1)"),
        (0xFE20_9EE3, "bne x1, x2, -4"),
        (0x0010_00EF, "jal x1, +2048"),
        (0x8000_02B7, "lui x5, 0x80000"),
        (0x0220_A1B3, "mulhsu x3, x1, x2"),
        (0x0010_0073, "ebreak"),
    ],
)
def test_words_from_the_manual(word, text):
    assert str(decode(word)) == text
    assert encode(decode(word)) == word


def test_there_are_the_47_instructions_of_the_contract():
    assert len(ENCODINGS) == 47


def test_any_word_has_at_most_one_meaning_and_encodes_back():
    chance, legal = Random(1), 0
    for _ in range(5000):
        near = chance.choice(list(ENCODINGS.values()))
        word = (chance.getrandbits(32) & ~near.mask | near.match) ^ (1 << chance.randrange(64))
        word &= 0xFFFF_FFFF
        meanings = [e.name for e in ENCODINGS.values() if word & e.mask == e.match]
        instruction = decode(word)
        assert meanings == ([instruction.name] if instruction else [])
        if instruction and instruction != Instruction("fence"):
            assert encode(instruction) == word
            legal += 1
    assert 3000 < legal < 5000
