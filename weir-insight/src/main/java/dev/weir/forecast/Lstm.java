package dev.weir.forecast;

import dev.weir.forecast.LstmNetwork.CellState;
import dev.weir.forecast.LstmNetwork.TrainingStep;
import dev.weir.forecast.LstmNetwork.TrainingTarget;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A small recurrent network, trained on a history for the least absolute error. */
final class Lstm implements Predictor {
  private static final int MOST_LESSONS = 30_000;
  private static final int MOST_STEPS_TRAINED = 160_000;
  private static final int MOST_PASSES = 20;

  /** Places in the history that are read side by side, so that no update sees only one hour. */
  private static final int READERS = 4;

  /** How many steps a gradient goes back. A reader's memory is carried on beyond that. */
  private static final int STRETCH = 16;

  private static final double FIRST_RATE = 0.01;

  private final LstmNetwork network;
  private final LstmFeatures features;
  private CellState state = new CellState();

  private Lstm(LstmNetwork network, LstmFeatures features) {
    this.network = network;
    this.features = features;
  }

  static Predictor fit(TimeSeries history, int horizon, long seed) {
    Random random = new Random(seed);
    Lstm model =
        new Lstm(
            new LstmNetwork(LstmFeatures.INPUTS, LstmFeatures.FEATURES, random),
            new LstmFeatures(history, horizon));
    List<TrainingStep> lessons = model.lessons(history, horizon, random);
    model.train(lessons);
    for (TrainingStep lesson : lessons) {
      model.state = model.network.step(model.state, lesson.input());
    }
    return model;
  }

  /** Each step is asked about the horizon and about one nearer step. */
  private List<TrainingStep> lessons(TimeSeries history, int horizon, Random random) {
    List<TrainingStep> lessons = new ArrayList<>();
    for (int i = 0; i < history.size(); i++) {
      double[] input = features.observe(history.value(i));
      if (i >= history.size() - MOST_LESSONS) {
        List<TrainingTarget> targets = new ArrayList<>(2);
        for (int lead : new int[] {horizon, 1 + random.nextInt(Math.max(1, horizon - 1))}) {
          if (i + lead < history.size() && !Double.isNaN(history.value(i + lead))) {
            targets.add(
                new TrainingTarget(features.ask(lead), features.toAnswer(history.value(i + lead))));
          }
        }
        lessons.add(new TrainingStep(input, targets));
      }
    }
    return lessons;
  }

  private void train(List<TrainingStep> lessons) {
    int[] places = new int[READERS];
    CellState[] states = new CellState[READERS];
    for (int reader = 0; reader < READERS; reader++) {
      places[reader] = reader * lessons.size() / READERS;
      states[reader] = new CellState();
    }
    AdamOptimizer adam = new AdamOptimizer(network.weights);
    int updates = Math.min(MOST_STEPS_TRAINED, MOST_PASSES * lessons.size()) / (READERS * STRETCH);
    for (int update = 0; update < updates; update++) {
      double[] gradient = new double[network.weights.length];
      for (int reader = 0; reader < READERS; reader++) {
        int end = Math.min(lessons.size(), places[reader] + STRETCH);
        CellState last =
            network.learn(states[reader], lessons.subList(places[reader], end), gradient).last();
        places[reader] = end % lessons.size();
        states[reader] = places[reader] == 0 ? new CellState() : last;
      }
      adam.descend(gradient, FIRST_RATE * (updates - update) / updates);
    }
  }

  @Override
  public void observe(double value) {
    state = network.step(state, features.observe(value));
  }

  @Override
  public double predict(int lead) {
    return features.toValue(network.answer(state, features.ask(lead)));
  }

  @Override
  public String description() {
    return LstmNetwork.UNITS + " units";
  }
}
