#!/bin/sh
# A UCI engine for tests. It knows 1.e4 e5 2.Nf3, and misbehaves as its option Fault says.
fault=none
move=e2e4
while read -r command rest; do
    case $command in
    uci)
        printf 'id name Fake\r\noption name Fault type string\r\n'
        printf 'option name Threads type spin default 2 min 1 max 8\r\n'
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
        *e7e5*) move=a1h8 ;;
        *moves*) move=e7e5 ;;
        *) move=e2e4 ;;
        esac
        # It passes the probe, whatever its fault.
        case $rest in *b1c3) fault=none ;; esac
        ;;
    go)
        case $fault in
        exit) exit 3 ;;
        segfault) kill -s SEGV $$ ;;
        orphan)
            sleep 60 &
            exit 4
            ;;
        hang) sleep 60 ;;
        slow) sleep 1 && echo "bestmove $move" ;;
        babble) yes "info depth 1" ;;
        illegal) echo "bestmove a1h8" ;;
        null-move) echo "bestmove 0000" ;;
        none-move) echo "bestmove (none)" ;;
        late-twin) echo "bestmove $move" && sleep 0.2 && echo "bestmove a1h8" ;;
        threaded-twin)
            sleep 0.4 && echo "bestmove $move"
            (sleep 0.2 && echo "bestmove $move") &
            ;;
        stuck) echo "bestmove e2e4" ;;
        flood)
            yes "info string $(printf '\377')" | head -n 200000
            head -c 67108864 /dev/zero | tr '\0' x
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
