import pickle

import pytest

import calotype
import scenes


def round_trip(value):
    return pickle.loads(pickle.dumps(value))


def test_arguments_and_results_pickle():
    for function, arguments, keywords in scenes.jobs():
        result = function(*arguments, **keywords)
        scenes.assert_same(round_trip(result), result)
        scenes.assert_same(function(*round_trip(arguments), **round_trip(keywords)), result)


def test_a_planned_class_pickles_as_its_arguments():
    convolver = calotype.Convolver([[1, 2, 1]], edge="copy", device="cpu", threads=1)
    expected = convolver.run(scenes.disc())
    assert round_trip(convolver).options == convolver.options
    scenes.assert_same(round_trip(convolver).run(scenes.disc()), expected)


def test_a_series_does_not_travel():
    correlator = calotype.Correlator()
    correlator.start(scenes.speckles())
    with pytest.raises(ValueError, match="start"):
        round_trip(correlator).run(scenes.speckles())


def test_dask_spreads_every_pipeline_over_processes(tmp_path):
    distributed = pytest.importorskip("distributed")
    jobs = [*scenes.jobs(), (calotype.EdgeDetector(sigma=1.5).run, (scenes.disc(),), {})]
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            local_directory=tmp_path,
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        results = client.gather([client.submit(job, *given, **named) for job, given, named in jobs])
    scenes.assert_same(results, [job(*given, **named) for job, given, named in jobs])
