"""Writes the samples with NumPy itself. Run it in this folder."""

import numpy as np

grid = np.arange(6).reshape(2, 3)
for code in ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]:
    np.save(f"grid_{code}.npy", grid.astype("<" + code))
np.save("grid_big_endian.npy", grid.astype(">f4"))
np.save("grid_fortran.npy", np.asfortranarray(grid.astype(">i2")))
for version in (2, 3):
    with open(f"grid_version{version}.npy", "wb") as file:
        np.lib.format.write_array(file, grid, (version, 0))
np.save("cube_fortran.npy", np.asfortranarray(np.arange(12, dtype="u1").reshape(2, 3, 2)))
np.save("bool.npy", np.array([True, False, True]))
np.save("complex.npy", np.array([1 + 2j, 3 - 4j]))
np.save("scalar.npy", np.float64(2.5))
np.save("empty.npy", np.zeros((0, 3), "f4"))
np.save("text.npy", np.array(["one"]))
body = np.dtype([("mass", "f8"), ("place", "f4", (3,)), ("tag", "i1")], align=True)
np.save("bodies.npy", np.array([(1.5, (1, 2, 3), -1), (2.5, (4, 5, 6), 7)], body))
np.save("tenths.npy", np.array([0.1, 0.2]))
np.save("padded.npy", np.array([(1, b"abcd", 2)], [("a", "i4"), ("pad", "V4"), ("b", "f8")]))
np.save("nested.npy", np.arange(6, dtype="i2").view([("a", ("i2", (2,)), (3,))]))
names = ["it's", 'a "b"', "'\"\\", "é\n", "tab\t."]
np.save("names.npy", np.array([(1, 2, 3, 4, 5)], [(name, "u1") for name in names]))
