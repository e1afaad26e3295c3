package dev.weir.overload;

/**
 * How long one kind of call takes when it meets no queue. Calls are compared with their own kind,
 * so that a shift from quick calls to slow ones is not taken for overload. It belongs to one gate,
 * whose lock guards it.
 */
public final class BaselineLatency {
  /** Over the window's common scale. Zero until a window has seen this kind. */
  double nanos;

  /** How many calls it rests on, which tells how far the next few may move it. */
  double weight;

  /** The quickest call so far. Unlike a mean, it is right from the first few responses. */
  double quickestNanos = Double.POSITIVE_INFINITY;

  /** This kind's calls in the current window. */
  int calls;

  double sumNanos;
}
