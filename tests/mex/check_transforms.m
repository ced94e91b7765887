function check_transforms()
shapes = {[1 1], [2 1], [8 1], [1 8], [7 1], [1 97], [16 16], [15 4], [3 100], [1009 3], ...
          [6 5 4], [1 1 9], [1 6 4], [131072 1], [0 0], [0 3], [3 0], [1 0]};
for type = {'single', 'double'}
    for shape = shapes
        for is_complex = [false true]
            X = random_array(shape{1}, type{1}, is_complex);
            expect_close(gbfft(X), fft(X));
            expect_close(gbifft(X), ifft(X));
            expect_close(fft(gbArray(X)), fft(X));
            expect_close(ifft(gbArray(X)), ifft(X));
        end
        check_real_round_trips(randn(shape{1}, type{1}));
    end
    X = random_array([6 5 4], type{1}, true);
    for options = {{4}, {9}, {1}, {[], 2}, {3, 2}, {8, 3}}
        expect_close(gbfft(X, options{1}{:}), fft(X, options{1}{:}));
        expect_close(gbifft(X, options{1}{:}), ifft(X, options{1}{:}));
    end
end
expect_close(gbfft(1:5, 8), fft(1:5, 8));
expect_close(gbfft(1:5, [], 1), 1:5);

% A convolution's sums and products of spectra, all on the card.
X = randn(30, 4);
M = random_array([4 4], 'double', true);
expect_close(ifft(fft(gbArray(X)) * M + 2i * fft(gbArray(X))), X * M + 2i * X);
expect_close(ifft(fft(gbArray(X)) + X), X + ifft(X));
end

function check_real_round_trips(X)
spectrum = fft(gbArray(X));
for back = {gbifft(gbfft(X)), gather(ifft(spectrum)), gbifft(gather(spectrum)), ...
            gather(ifft(gbArray(gbfft(X)))), gather(ifft(3 * spectrum - spectrum) / 2)}
    assert(isreal(back{1}));
    expect_close(back{1}, X);
end
end
