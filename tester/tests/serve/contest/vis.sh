#!/bin/sh
read -r cost <"$2"
echo "<svg viewBox='0 0 400 100' width='400' height='100'><rect width='$((cost / 4))' height='60'
    fill='teal'/><text id='cost' y='90'>cost $cost</text></svg>" >vis.html
echo "Score = $cost"
