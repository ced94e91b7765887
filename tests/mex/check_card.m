function check_card()
% What only a real card can show. Needs timestwo, built from the example.
assert(timestwo([1 2; 3 4]), [2 4; 6 8]);  % opens the primary context, as gpuArray would
others = card_mib();
for release = {'clear gbmex', 'clear functions', 'gbdevice reset'}
    gbdevice('gpu');
    G = gbArray(rand(2000));
    expect_close(ifft(fft(G)) * 1, gather(G));
    gbmtimes(rand(300), rand(300));
    cuSVMTrain([1; -1; 1], rand(3), 1, 1, []);
    values = randn(1000, 777);
    assert(timestwo(values), 2 * values);
    during = card_mib();
    eval(release{1});
    assert(timestwo(21), 42);
    after = card_mib();
    fprintf('%s: %d MiB before, %d in use, %d after\n', release{1}, others, during, after);
    assert(during > others + 100 && after <= others + 8);
end

% Fill the card until it refuses, and carry on.
block = gbArray(ones(2^14, 1)) * ones(1, 2^14);
kept = {};
try
    while true
        kept{end + 1} = 2 * block;
    end
catch failure
    assert(failure.identifier, 'gpubench:outOfMemory');
end
clear kept
assert(gather(ones(1, 2^14) * block * ones(2^14, 1)), 2^28);
clear block G
check_memory(@card_mib, 0, 10000);
end
