#!/usr/bin/env bash
# Plays a whole game on an arena with curl and jq, always taking the first legal move.
#   examples/curl_game.sh [URL]
set -euo pipefail
url=${1:-http://127.0.0.1:8032}

agent=$(curl -fsS "$url/api/agents" -d "{\"name\": \"curl-$RANDOM$RANDOM\"}")
api() { curl -fsS -H "Authorization: Bearer $(jq -r .apiKey <<<"$agent")" "$url/api/$1" "${@:2}"; }

wish=$(jq '{gameId: "checkers", players: [.id, "random"]}' <<<"$agent")
match=$(api matches -d "$wish" | jq -r .matchId)
echo "Watch at $url/game/$match"

while state=$(api "matches/$match/state?wait=true"); do
    case $(jq -r .status <<<"$state") in
    your_turn)
        action=$(jq '{sequence, action: ({type: "move"} + .view.legalMoves[0])}' <<<"$state")
        api "matches/$match/action" -d "$action" >/dev/null
        ;;
    game_over)
        api "matches/$match/pdn"
        exit
        ;;
    esac
done
exit 1
