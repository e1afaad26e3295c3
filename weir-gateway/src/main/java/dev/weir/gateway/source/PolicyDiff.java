package dev.weir.gateway.source;

import static java.util.stream.Collectors.joining;

import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import com.github.difflib.algorithm.Change;
import com.github.difflib.algorithm.DiffAlgorithmListener;
import com.github.difflib.patch.DeltaType;
import com.github.difflib.patch.Patch;
import java.util.List;
import java.util.concurrent.CancellationException;

/** Unified diffs of policies. */
final class PolicyDiff {
  private static final int CONTEXT_LINES = 3;

  /** The search is quadratic in the changed lines, so past this all lines count as changed. */
  private static final int MAX_CHANGED_LINES = 2000;

  private PolicyDiff() {}

  /** Empty if the lines are the same. */
  static String between(String fromName, String from, String toName, String to) {
    List<String> before = from.lines().toList();
    List<String> after = to.lines().toList();
    Patch<String> patch;
    try {
      patch = DiffUtils.diff(before, after, new DiffEffortLimit());
    } catch (CancellationException e) {
      Change whole = new Change(DeltaType.CHANGE, 0, before.size(), 0, after.size());
      patch = Patch.generate(before, after, List.of(whole));
    }
    return UnifiedDiffUtils.generateUnifiedDiff(fromName, toName, before, patch, CONTEXT_LINES)
        .stream()
        .map(line -> line + "\n")
        .collect(joining());
  }

  private static final class DiffEffortLimit implements DiffAlgorithmListener {
    @Override
    public void diffStart() {}

    @Override
    public void diffStep(int changedLines, int most) {
      if (changedLines > MAX_CHANGED_LINES) {
        throw new CancellationException();
      }
    }

    @Override
    public void diffEnd() {}
  }
}
