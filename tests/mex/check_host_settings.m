function check_host_settings()
% Needs host_threads, built from host_threads.c.
fftw('threads', 3);
fftw('planner', 'measure');
x = rand(4096, 1);
transforms = {fft(x), fft(single(x))};
before = host_threads(1);

gbmtimes(rand(200), rand(200));
gbfft(x);
gbifft(single(x));
[alphas, beta, svs] = cuSVMTrain(sign(x - 0.5), x, 1, 1, []);
cuSVMPredict(x, svs, alphas, beta, 1, 0);
assert(host_threads(), before);
clear gbmex
assert(host_threads(), before);
assert(before, [1 3 3 1]);
assert({fftw('threads'), fftw('planner')}, {3, 'measure'});
assert({fft(x), fft(single(x))}, transforms);  % through the plans that Octave kept
end
