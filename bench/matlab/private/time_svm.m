function cases = time_svm(device, options)
% Tables 3 and 4, through cuSVM's calls: first all on the CPU, then all on the GPU.
C = 100;
gamma = 0.5;
jobs = cell(0, 3);
for n = options.svmTrain(:)'
    data = load_sets(input_files('svm-train', n, options));
    jobs(end + 1, :) = {new_case('svm-train', n), @() train(data, C, gamma), ...
                        @(model) check_model(model, data, C)};
end

cases = {};
if isempty(options.svmTrain) && isempty(options.svmPredict)
    return
end
if device.isGpu
    restore = onCleanup(@() gbdevice('gpu', device.index));
    gbdevice('cpu');
end
model = [];
for n = options.svmPredict(:)'
    train_size = sprintf('%d', options.trainSize);
    data = load_sets(input_files('svm-predict', n, options, '--train-size', train_size));
    if isempty(model)
        model = train(data, C, gamma);
    end
    found = new_case('svm-predict', n);
    if options.trainSize ~= 30000
        found.parameters = ['train-size=' train_size];
        found.id = [found.id '/' found.parameters];
    end
    expected = kernel_sums(model, data.test) + double(model.beta);
    jobs(end + 1, :) = {found, @() predict(model, data.test, 0), ...
                        @(labels) check_labels(labels, model, data, expected)};
end

cases = jobs(:, 1)';
for i = 1:numel(cases)
    cases{i}.timings.cpu = measure(jobs{i, 2:3}, options.maxTime);
    cases{i}.timings.gpu = unavailable(device);
end
if device.isGpu
    gbdevice('gpu', device.index);
    for i = 1:numel(cases)
        cases{i}.timings.gpu = measure(jobs{i, 2:3}, options.maxTime);
    end
end
end

function data = load_sets(files)
[data.train, data.y] = gbload(files{1}, 'single');
[data.test, data.truth] = gbload(files{2}, 'single');
end

function model = train(data, C, gamma)
[model.alphas, model.beta, model.svs] = cuSVMTrain(data.y, data.train, C, gamma, []);
model.gamma = gamma;
end

function values = predict(model, rows, regress)
values = cuSVMPredict(rows, model.svs, model.alphas, model.beta, model.gamma, regress);
end

% In double, with the host's own arithmetic. Two more columns put the norms into the product.
function sums = kernel_sums(model, rows)
svs = double(model.svs);
right = model.gamma * [2 * svs, -sum(svs .^ 2, 2), -ones(size(svs, 1), 1)]';
sums = zeros(size(rows, 1), 1);
for first = 1:256:size(rows, 1)
    some = first:min(first + 255, size(rows, 1));
    block = double(rows(some, :));
    left = [block, ones(numel(some), 1), sum(block .^ 2, 2)];
    sums(some) = exp(left * right) * double(model.alphas);
end
end

% The error is the recomputed KKT gap, for which the solver's tolerance is 0.001. A tenth more
% allows for rounding the coefficients to single afterwards.
function timing = check_model(model, data, C)
[known, places] = ismember(model.svs, data.train, 'rows');
coefficients = zeros(size(data.y));
coefficients(places(known)) = model.alphas(known);
multipliers = coefficients .* data.y;
sums = kernel_sums(model, data.train);
bias = data.y - sums;  % the beta that would put each row on its margin
can_rise = (data.y > 0 & multipliers < C) | (data.y < 0 & multipliers > 0);
can_fall = (data.y > 0 & multipliers > 0) | (data.y < 0 & multipliers < C);
gap = max([bias(can_rise); double(model.beta)]) - min([bias(can_fall); double(model.beta)]);
if ~(all(known) && all(isfinite([sums; model.beta])) && all(multipliers >= 0 & multipliers <= C) && ...
     abs(sum(coefficients)) <= 1e-6 * sum(multipliers))
    gap = Inf;
end
timing = verdict(gap, 1.1e-3);
labels = 2 * (kernel_sums(model, data.test) + double(model.beta) > 0) - 1;
timing.quality = struct('accuracy', mean(labels == data.truth), ...
                        'objective', coefficients' * sums / 2 - sum(multipliers), ...
                        'kkt_gap', gap, 'support_vectors', numel(model.alphas));
end

% The error is that of the decision values, from a further call; the timed labels must follow them.
function timing = check_labels(labels, model, data, expected)
tolerance = 1e-3;
differences = abs(double(predict(model, data.test, 1)) - expected);
found = max(differences);
if ~all(isfinite(differences) & (labels == sign(expected) | abs(expected) <= tolerance))
    found = Inf;
end
timing = verdict(found, tolerance);
timing.quality = struct('accuracy', mean(labels == data.truth));
end
