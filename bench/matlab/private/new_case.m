function found = new_case(workload, n)
found = struct('id', sprintf('%s/f32/%d', workload, n), 'workload', workload, ...
               'size', sprintf('%d', n), 'precision', 'f32', 'timings', struct());
end
