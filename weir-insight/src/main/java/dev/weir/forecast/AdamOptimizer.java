package dev.weir.forecast;

/** Gradient descent with a step for each weight, scaled by its recent gradients, and decay. */
final class AdamOptimizer {
  private static final double MEAN_KEPT = 0.9;
  private static final double SQUARE_KEPT = 0.99;
  private static final double DECAY = 0.05;

  private final double[] weights;
  private final double[] means;
  private final double[] squares;
  private double meanUnfilled = 1;
  private double squareUnfilled = 1;

  AdamOptimizer(double[] weights) {
    this.weights = weights;
    means = new double[weights.length];
    squares = new double[weights.length];
  }

  void descend(double[] gradient, double rate) {
    meanUnfilled *= MEAN_KEPT;
    squareUnfilled *= SQUARE_KEPT;
    for (int i = 0; i < weights.length; i++) {
      means[i] += (1 - MEAN_KEPT) * (gradient[i] - means[i]);
      squares[i] += (1 - SQUARE_KEPT) * (gradient[i] * gradient[i] - squares[i]);
      double size = Math.sqrt(squares[i] / (1 - squareUnfilled)) + 1e-8;
      weights[i] -= rate * (means[i] / (1 - meanUnfilled) / size + DECAY * weights[i]);
    }
  }
}
