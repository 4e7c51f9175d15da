set -eu

found=$(printf 'CARYYW\nCARDW\n' | vdjflow example --plugin-path . --reads - | cut -f 3 | xargs)
if [ "$found" != "count 2 0" ]; then
    echo "expected 'count 2 0', and got '$found'" >&2
    exit 1
fi
echo "example passes"
