function check_resident()
for sizes = {[3 4], [2 3 4], [0 5], [1 1]}
    A = rand(sizes{1}, 'single');
    G = gbArray(A);
    assert(gather(G), A);
    for query = {@size, @numel, @ndims, @length, @isempty, @isreal, @(x) size(x, 2), @(x) size(x, 9)}
        assert(query{1}(G), query{1}(A));
    end
    assert(nthargout(1:2, @size, G), nthargout(1:2, @size, A));
    assert(nthargout(1:4, @size, G), nthargout(1:4, @size, A));
    assert(underlyingType(G), 'single');
end
G = gbArray([1 2i; 3 4]);
assert(strtrim(evalc('disp(G)')), '2x2 complex double gbArray');
assert(isa(gbmtimes(G, G), 'gbArray') && isa(gbfft(G), 'gbArray'));

% Freed with the last reference, wherever that is kept.
assert(held_arrays(), 1);
alias = G;
holder = struct('field', {{G * G + G}});
clear G
assert(held_arrays(), 2);
assert(gather(alias), [1 2i; 3 4]);
copy = gbArray(alias);
clear alias holder
assert(held_arrays(), 1);
assert(gather(copy), [1 2i; 3 4]);

delete(copy);
assert(held_arrays(), 0);
expect_error('staleHandle', @() gather(copy));

gone = gbArray(1);
gbdevice('reset');
expect_error('staleHandle', @() gather(gone));

% A new array must not be mistaken for one from before the device was released.
for release = {'gbdevice reset', 'clear gbmex', 'clear functions'}
    old = gbArray(1);
    eval(release{1});
    new = gbArray(2);
    expect_error('staleHandle', @() gather(old));
    expect_error('staleHandle', @() old * new);
    expect_error('staleHandle', @() size(old));
    clear old
    assert(gather(new), 2);
    assert(held_arrays(), 1);
end

expect_error('unavailable', @() gbdevice('gpu', 999));
assert(gather(new), 2);
end
