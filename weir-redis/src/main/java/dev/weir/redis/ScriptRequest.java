package dev.weir.redis;

import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Lines for one outbox, which the script decides together. As it is, nobody hears the answer. */
class ScriptRequest {
  final CounterOperation[] lines;

  /** Where a request waits for it, or null if none does. */
  final @Nullable Executor lane;

  ScriptRequest(@Nullable Executor lane, CounterOperation... lines) {
    this.lane = lane;
    this.lines = lines;
  }

  /** What the script is told of the last line. */
  int ending() {
    return CounterOperation.LAST;
  }

  /** Called as it leaves its outbox, under that one's lock. It may still replace its lines. */
  void leaving() {}

  /** Called once, on the lane if there is one. The lines are answered only if it was decided. */
  void answered(boolean decided) {}

  /** Undoes an answer that nobody will hear. */
  void abandon() {}
}
