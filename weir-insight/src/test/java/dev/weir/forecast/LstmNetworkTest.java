package dev.weir.forecast;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.weir.forecast.LstmNetwork.CellState;
import dev.weir.forecast.LstmNetwork.HorizonInput;
import dev.weir.forecast.LstmNetwork.TrainingStep;
import dev.weir.forecast.LstmNetwork.TrainingTarget;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LstmNetworkTest {
  private final Random random = new Random(1);

  @Test
  void theGradientOfEveryWeightIsTheSlopeThatNudgingItShows() {
    LstmNetwork network = new LstmNetwork(3, 2, random);
    double[] weights = network.weights;
    System.arraycopy(numbers(weights.length), 0, weights, 0, weights.length);
    CellState start = network.step(new CellState(), numbers(3));
    List<TrainingStep> lessons = new ArrayList<>();
    for (int t = 0; t < 6; t++) {
      lessons.add(
          new TrainingStep(numbers(3), t == 2 ? List.of() : List.of(answer(1), answer(0.3))));
    }
    double[] gradient = new double[weights.length];
    network.learn(start, lessons, gradient);

    double nudge = 1e-6;
    double[] unused = new double[weights.length];
    for (int i = 0; i < weights.length; i++) {
      double weight = weights[i];
      weights[i] = weight + nudge;
      double above = network.learn(start, lessons, unused).loss();
      weights[i] = weight - nudge;
      double below = network.learn(start, lessons, unused).loss();
      weights[i] = weight;

      assertThat(gradient[i])
          .as("weight %s", i)
          .isNotZero()
          .isCloseTo((above - below) / (2 * nudge), within(1e-7));
    }
  }

  @Test
  void itLearnsToRecallAnInputFromThreeStepsAgo() {
    LstmNetwork network = new LstmNetwork(1, 0, random);
    AdamOptimizer adam = new AdamOptimizer(network.weights);
    for (int update = 0; update < 400; update++) {
      double[] gradient = new double[network.weights.length];
      network.learn(new CellState(), recall(32), gradient);
      adam.descend(gradient, 0.02);
    }

    double loss =
        network.learn(new CellState(), recall(200), new double[network.weights.length]).loss();

    // Without memory, the best that can be done is 0.25.
    assertThat(loss / 200).isLessThan(0.1);
  }

  private List<TrainingStep> recall(int length) {
    double[] inputs = numbers(length);
    HorizonInput question = new HorizonInput(new double[0], 1);
    List<TrainingStep> lessons = new ArrayList<>();
    for (int t = 0; t < length; t++) {
      List<TrainingTarget> answers =
          t < 3 ? List.of() : List.of(new TrainingTarget(question, inputs[t - 3]));
      lessons.add(new TrainingStep(new double[] {inputs[t]}, answers));
    }
    return lessons;
  }

  private TrainingTarget answer(double far) {
    return new TrainingTarget(new HorizonInput(numbers(2), far), random.nextGaussian());
  }

  private double[] numbers(int count) {
    return random.doubles(count, -0.5, 0.5).toArray();
  }
}
