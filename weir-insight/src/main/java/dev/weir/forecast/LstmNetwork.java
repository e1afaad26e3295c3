package dev.weir.forecast;

import java.util.List;
import java.util.Random;

/**
 * One layer of long short-term memory, with a linear readout and back-propagation through time.
 *
 * <p>All weights lie in one array, so that the optimiser need not know the layout. First comes a
 * row for each gate of each unit, over the input, the last output and a constant. Then come two
 * readouts, for the nearest lead and the farthest, over the output and a question's features.
 */
final class LstmNetwork {
  static final int UNITS = 12;

  private static final int GATES = 4 * UNITS;
  private static final int WRITE = 0;
  private static final int KEEP = UNITS;
  private static final int SHOW = 2 * UNITS;
  private static final int CANDIDATE = 3 * UNITS;

  /**
   * Below this, the loss is rounded off from the absolute error, so that it has a slope at zero.
   */
  private static final double ROUNDING = 0.03;

  /** What is asked of a state: {@code far} is 0 for the next step and 1 at the horizon. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record HorizonInput(double[] features, double far) {}

  record TrainingTarget(HorizonInput question, double value) {}

  /** One step of training: its input, and the right answers to questions asked after it. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record TrainingStep(double[] input, List<TrainingTarget> targets) {}

  /** The memory after a step, with what is needed to go back through that step. */
  static final class CellState {
    private final double[] gates = new double[GATES];
    private final double[] cell = new double[UNITS];
    private final double[] squashed = new double[UNITS];
    private final double[] output = new double[UNITS];
  }

  record TrainingPass(double loss, CellState last) {}

  final double[] weights;
  private final int inputs;
  private final int rowLength;
  private final int nearReadout;
  private final int farReadout;

  LstmNetwork(int inputs, int features, Random random) {
    this.inputs = inputs;
    rowLength = inputs + UNITS + 1;
    nearReadout = GATES * rowLength;
    farReadout = nearReadout + UNITS + features;
    weights = new double[farReadout + UNITS + features];
    for (int i = 0; i < nearReadout; i++) {
      weights[i] = (2 * random.nextDouble() - 1) / Math.sqrt(rowLength);
    }
    // Units start out keeping their memory, or early gradients would not reach far back.
    for (int unit = 0; unit < UNITS; unit++) {
      weights[(KEEP + unit + 1) * rowLength - 1] = 1;
    }
  }

  CellState step(CellState before, double[] input) {
    CellState after = new CellState();
    double[] gates = after.gates;
    double[] row = row(input, before);
    for (int gate = 0; gate < GATES; gate++) {
      double sum = dot(gate * rowLength, row);
      gates[gate] = gate < CANDIDATE ? sigmoid(sum) : tanh(sum);
    }
    for (int u = 0; u < UNITS; u++) {
      after.cell[u] = gates[KEEP + u] * before.cell[u] + gates[WRITE + u] * gates[CANDIDATE + u];
      after.squashed[u] = tanh(after.cell[u]);
      after.output[u] = gates[SHOW + u] * after.squashed[u];
    }
    return after;
  }

  double answer(CellState state, HorizonInput question) {
    double near = dot(nearReadout, state.output) + dot(nearReadout + UNITS, question.features);
    double far = dot(farReadout, state.output) + dot(farReadout + UNITS, question.features);
    return near + question.far * (far - near);
  }

  /** Runs through the lessons from a state, and adds the gradient of their loss to an array. */
  TrainingPass learn(CellState start, List<TrainingStep> lessons, double[] gradient) {
    CellState[] states = new CellState[lessons.size() + 1];
    states[0] = start;
    for (int t = 0; t < lessons.size(); t++) {
      states[t + 1] = step(states[t], lessons.get(t).input);
    }
    double loss = 0;
    double[] byOutput = new double[UNITS];
    double[] byCell = new double[UNITS];
    for (int t = lessons.size() - 1; t >= 0; t--) {
      for (TrainingTarget right : lessons.get(t).targets) {
        double error = answer(states[t + 1], right.question) - right.value;
        double size = Math.sqrt(error * error + ROUNDING * ROUNDING);
        loss += size;
        double far = right.question.far;
        backThroughReadout(
            nearReadout, error / size * (1 - far), states[t + 1], right, byOutput, gradient);
        backThroughReadout(
            farReadout, error / size * far, states[t + 1], right, byOutput, gradient);
      }
      double[] bySum = backThroughGates(states[t], states[t + 1], byOutput, byCell);
      byOutput = backThroughRows(row(lessons.get(t).input, states[t]), bySum, gradient);
    }
    return new TrainingPass(loss, states[lessons.size()]);
  }

  private void backThroughReadout(
      int readout,
      double slope,
      CellState state,
      TrainingTarget right,
      double[] byOutput,
      double[] gradient) {
    addScaled(gradient, readout, slope, state.output);
    addScaled(gradient, readout + UNITS, slope, right.question.features);
    for (int u = 0; u < UNITS; u++) {
      byOutput[u] += slope * weights[readout + u];
    }
  }

  /** Gives the slope by each gate's sum, and moves {@code byCell} back to the step before. */
  private static double[] backThroughGates(
      CellState before, CellState after, double[] byOutput, double[] byCell) {
    double[] bySum = new double[GATES];
    for (int u = 0; u < UNITS; u++) {
      double write = after.gates[WRITE + u];
      double keep = after.gates[KEEP + u];
      double show = after.gates[SHOW + u];
      double candidate = after.gates[CANDIDATE + u];
      double squashed = after.squashed[u];
      double slope = byCell[u] + byOutput[u] * show * (1 - squashed * squashed);
      bySum[WRITE + u] = slope * candidate * write * (1 - write);
      bySum[KEEP + u] = slope * before.cell[u] * keep * (1 - keep);
      bySum[SHOW + u] = byOutput[u] * squashed * show * (1 - show);
      bySum[CANDIDATE + u] = slope * write * (1 - candidate * candidate);
      byCell[u] = slope * keep;
    }
    return bySum;
  }

  /** Gives the slope by the output of the step before. */
  private double[] backThroughRows(double[] row, double[] bySum, double[] gradient) {
    double[] byOutput = new double[UNITS];
    for (int gate = 0; gate < GATES; gate++) {
      addScaled(gradient, gate * rowLength, bySum[gate], row);
      for (int u = 0; u < UNITS; u++) {
        byOutput[u] += bySum[gate] * weights[gate * rowLength + inputs + u];
      }
    }
    return byOutput;
  }

  private double[] row(double[] input, CellState before) {
    double[] row = new double[rowLength];
    System.arraycopy(input, 0, row, 0, inputs);
    System.arraycopy(before.output, 0, row, inputs, UNITS);
    row[rowLength - 1] = 1;
    return row;
  }

  private double dot(int from, double[] vector) {
    double sum = 0;
    for (int i = 0; i < vector.length; i++) {
      sum += weights[from + i] * vector[i];
    }
    return sum;
  }

  private static void addScaled(double[] sums, int from, double factor, double[] vector) {
    for (int i = 0; i < vector.length; i++) {
      sums[from + i] += factor * vector[i];
    }
  }

  /** Math.exp may differ between processors in the last bit, and training would magnify that. */
  private static double sigmoid(double x) {
    return 1 / (1 + StrictMath.exp(-x));
  }

  private static double tanh(double x) {
    return 2 * sigmoid(2 * x) - 1;
  }
}
