function scores = svm_scores(predicted, y)
% The accuracy in per cent, the mean squared error and the squared correlation.
y = double(y(:));
a = predicted - mean(predicted);
b = y - mean(y);
scores = [100 * mean(predicted == y); mean((predicted - y) .^ 2); ...
          (a' * b) ^ 2 / ((a' * a) * (b' * b))];
end
