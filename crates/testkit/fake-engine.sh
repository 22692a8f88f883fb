#!/bin/sh
# A UCI engine for tests. It answers 1...e5 or 1.e4, unless the option Fault says otherwise.
fault=none
move=e2e4
while read -r command rest; do
    case $command in
    uci)
        printf 'id name Fake\r\noption name Fault type string\r\n'
        printf 'option name Report type string\r\nuciok\r\n'
        ;;
    isready) echo readyok ;;
    setoption)
        case $rest in
        "name Fault value "*) fault=${rest##* } ;;
        "name Report value "*) report=${rest#name Report value } ;;
        esac
        ;;
    position)
        case $rest in
        "startpos moves "????" "????) move=g1f3 ;;
        *moves*) move=e7e5 ;;
        esac
        ;;
    go)
        case $fault in
        exit) exit 3 ;;
        hang) sleep 60 ;;
        illegal) echo "bestmove a1h8" ;;
        none-move) echo "bestmove (none)" ;;
        flood)
            yes "info string $(printf '\377')" | head -n 200000
            head -c 8000000 /dev/zero | tr '\0' x
            printf '\nbestmove %s \r\nbestmove a1h8\n' "$move"
            ;;
        linger)
            # Ignores the end of its input, leaves a child, and reports both with its environment.
            sleep 60 &
            { echo "$$ $!" && env; } >"$report.tmp" && mv "$report.tmp" "$report"
            sleep 60
            ;;
        *) echo "bestmove $move" ;;
        esac
        ;;
    esac
done
